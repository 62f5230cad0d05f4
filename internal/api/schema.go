package api

import (
	"encoding/json"
	"io"
	"net/http"
	"path"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/casing"

	"harness/internal/dataset"
	"harness/internal/version"
)

const description = `harnessd runs measurement campaigns. Its Unix socket needs no token; over TCP every request needs one.

Within /v1, replies may gain fields, and no field is renamed or given another meaning. A request with an unknown
field is refused. A field's name ends in its unit, such as _ns or _bytes.`

func configuration() huma.Config {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[dataset.Value](), reflect.TypeFor[level]())
	config := huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info:       &huma.Info{Title: "harness", Version: version.String(), Description: description},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: securitySchemes()},
		},
		Formats: map[string]huma.Format{jsonType: {
			Marshal:   func(w io.Writer, value any) error { return json.NewEncoder(w).Encode(value) },
			Unmarshal: decodeBody,
		}},
	}
	// A client generated from the document must outlive a new field.
	config.AllowAdditionalPropertiesByDefault = true
	return config
}

// schemaName puts a type's package before its name, which other packages may use too.
func schemaName(t reflect.Type, hint string) string {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	name, from := huma.DefaultSchemaNamer(t, hint), path.Base(t.PkgPath())
	// Generated clients name their types after the schemas, where all that a campaign gives has one prefix.
	if from == "library" || from == "results" {
		from = "campaign"
	}
	if t.Name() == "" || from == "api" || from == "record" || strings.EqualFold(from, name) {
		return name
	}
	return casing.Camel(from) + name
}

// level stands in the document for dataset.Value, which writes its own JSON.
type level struct{}

func (level) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{
		Description: "A parameter's level. cpu is in cores, io in MiB/s, and sizes in MiB.",
		OneOf:       []*huma.Schema{{Type: huma.TypeNumber}, {Type: huma.TypeBoolean}, {Type: huma.TypeString}},
	}
}

// content describes a body that huma cannot tell from a handler's types.
type content = map[string]*huma.MediaType

// opaque is a body that is not JSON.
func opaque(mediaType string) content {
	return content{mediaType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}}
}

// lines is a body with a JSON value on each line, of any of these types.
func (s *server) lines(types ...reflect.Type) content {
	line := &huma.Schema{Description: "One line."}
	for _, t := range types {
		line.AnyOf = append(line.AnyOf, s.api.OpenAPI().Components.Schemas.Schema(t, true, ""))
	}
	return content{linesType: {Schema: line}}
}

func (s *server) addDocumentRoute() {
	document := sync.OnceValues(s.api.OpenAPI().MarshalJSON)
	stream(s, operation("GET /v1/openapi.json", "get-openapi", "Read this document"), content{jsonType: {Schema: &huma.Schema{Type: huma.TypeObject}}},
		func(w http.ResponseWriter, _ *http.Request, _ *none) error {
			text, err := document()
			if err != nil {
				return err
			}
			w.Header().Set("Content-Type", jsonType)
			_, err = w.Write(text)
			return err
		})
}
