package api

import (
	"context"
	"net/http"
	"net/url"

	"harness/internal/record"
)

func (s *server) addLibraryRoutes() {
	route(s, "GET /v1/templates", "list-templates", "List the stored templates and clues",
		func(context.Context, *none) ([]record.Templates, error) { return s.Library.AllTemplates() })
	route(s, "POST /v1/templates", "save-templates", "Store templates and clues, replacing any of the name",
		func(_ context.Context, in *struct{ Body record.Templates }) (none, error) {
			return none{}, s.Library.SaveTemplates(in.Body)
		})
	route(s, "GET /v1/templates/{name}", "get-templates", "Read stored templates and clues",
		func(_ context.Context, in *named) (record.Templates, error) { return s.Library.Templates(in.Name) })
	route(s, "DELETE /v1/templates/{name}", "delete-templates", "Delete stored templates and clues",
		func(_ context.Context, in *named) (none, error) { return none{}, s.Library.DeleteTemplates(in.Name) })
	route(s, "GET /v1/models", "list-models", "List the saved models",
		func(context.Context, *none) ([]record.ModelSummary, error) { return s.Library.Models() })
	route(s, "POST /v1/models", "save-model", "Save a model's recipe with its data",
		func(_ context.Context, in *struct{ Body record.SavedModel }) (none, error) {
			return none{}, s.Library.SaveModel(in.Body)
		})
	route(s, "GET /v1/models/{name}", "get-model", "Read a saved model with its data",
		func(_ context.Context, in *named) (record.SavedModel, error) { return s.Library.Model(in.Name) })
	route(s, "DELETE /v1/models/{name}", "delete-model", "Delete a saved model",
		func(_ context.Context, in *named) (none, error) { return none{}, s.Library.DeleteModel(in.Name) })
}

// AllTemplates lists the stored templates and clues.
func (c *Client) AllTemplates(ctx context.Context) ([]record.Templates, error) {
	return call[[]record.Templates](ctx, c, http.MethodGet, "templates", none{})
}

// SaveTemplates replaces any of the same name.
func (c *Client) SaveTemplates(ctx context.Context, templates record.Templates) error {
	_, err := call[none](ctx, c, http.MethodPost, "templates", templates)
	return err
}

// Templates returns stored templates and clues.
func (c *Client) Templates(ctx context.Context, name string) (record.Templates, error) {
	return call[record.Templates](ctx, c, http.MethodGet, "templates/"+url.PathEscape(name), none{})
}

// DeleteTemplates removes stored templates and clues.
func (c *Client) DeleteTemplates(ctx context.Context, name string) error {
	_, err := call[none](ctx, c, http.MethodDelete, "templates/"+url.PathEscape(name), none{})
	return err
}

// Models lists the saved models.
func (c *Client) Models(ctx context.Context) ([]record.ModelSummary, error) {
	return call[[]record.ModelSummary](ctx, c, http.MethodGet, "models", none{})
}

// SaveModel refuses a name that is taken.
func (c *Client) SaveModel(ctx context.Context, saved record.SavedModel) error {
	_, err := call[none](ctx, c, http.MethodPost, "models", saved)
	return err
}

// Model returns a saved model with its data.
func (c *Client) Model(ctx context.Context, name string) (record.SavedModel, error) {
	return call[record.SavedModel](ctx, c, http.MethodGet, "models/"+url.PathEscape(name), none{})
}

// DeleteModel removes a saved model.
func (c *Client) DeleteModel(ctx context.Context, name string) error {
	_, err := call[none](ctx, c, http.MethodDelete, "models/"+url.PathEscape(name), none{})
	return err
}
