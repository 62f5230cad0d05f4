package api

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"runtime/debug"
	"sync"

	"harness/internal/campaign"
	"harness/internal/dataset"
	"harness/internal/doctor"
	"harness/internal/library"
	"harness/internal/record"
	"harness/internal/results"
)

// Client talks to a daemon.
type Client struct {
	address Address
	link    func() (link, error)
}

// NewClient reads files and connects only when it is used.
func NewClient(address Address) *Client { return &Client{address, sync.OnceValues(address.link)} }

func (c *Client) send(ctx context.Context, method, path string, body io.Reader) (io.ReadCloser, error) {
	link, err := c.link()
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, link.base+"/v1/"+path, body)
	if err != nil {
		return nil, err
	}
	// A file's size lets the daemon refuse it before it fills the disk.
	if file, ok := body.(fs.File); ok {
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		request.ContentLength = info.Size()
	}
	// A refusal that came while the body was being sent would be lost to a broken pipe.
	if request.ContentLength > 0 {
		request.Header.Set("Expect", "100-continue")
	}
	if link.token != "" {
		request.Header.Set("Authorization", "Bearer "+string(link.token))
	}
	// The transport follows no redirect, so the token goes nowhere else.
	response, err := link.transport.RoundTrip(request)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), c.address.explain(err), c.lost(ctx, err))
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	defer response.Body.Close()
	var reply problem
	switch {
	case json.NewDecoder(response.Body).Decode(&reply) == nil && reply.Message != "":
		return nil, errors.New(reply.Message)
	case c.address.URL != "":
		return nil, fmt.Errorf("%s answered %s; is it harnessd's URL, with https if harnessd has a certificate?", c.address, response.Status)
	}
	return nil, fmt.Errorf("%s answered %s; is it harnessd's socket?", c.address, response.Status)
}

func (c *Client) lost(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("lost the daemon on %s (%w); once it is started again, its campaigns go on by themselves", c.address, cause)
}

func call[Out, In any](ctx context.Context, c *Client, method, path string, in In) (out Out, err error) {
	// A server does not notice that a client has gone while a body is unread.
	var encoded []byte
	if _, empty := any(in).(none); !empty {
		if encoded, err = json.Marshal(in); err != nil {
			return out, err
		}
	}
	body, err := c.send(ctx, method, path, bytes.NewReader(encoded))
	if err != nil {
		return out, err
	}
	defer body.Close()
	if err := json.NewDecoder(body).Decode(&out); err != nil {
		return out, c.lost(ctx, err)
	}
	return out, nil
}

// eachLine decodes a stream to its end.
func eachLine[T any](ctx context.Context, c *Client, lines *json.Decoder, receive func(T) error) error {
	for {
		var line T
		if err := lines.Decode(&line); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return c.lost(ctx, err)
		}
		if err := receive(line); err != nil {
			return err
		}
	}
}

func campaignPath(name, action string) string { return "campaigns/" + url.PathEscape(name) + action }

// Plan checks an experiment against the daemon's machine.
func (c *Client) Plan(ctx context.Context, s record.Submission) (campaign.Plan, error) {
	return call[campaign.Plan](ctx, c, http.MethodPost, "plan", s)
}

// Submit queues a campaign.
func (c *Client) Submit(ctx context.Context, s record.Submission) (campaign.Status, error) {
	return call[campaign.Status](ctx, c, http.MethodPost, "campaigns", s)
}

// SendInput uploads a file that a submission will name.
func (c *Client) SendInput(ctx context.Context, sha256 string, contents io.Reader) error {
	body, err := c.send(ctx, http.MethodPut, "inputs/"+sha256, contents)
	if err != nil {
		return err
	}
	return body.Close()
}

// List reports every campaign and imported dataset.
func (c *Client) List(ctx context.Context) ([]campaign.Status, error) {
	return call[[]campaign.Status](ctx, c, http.MethodGet, "campaigns", none{})
}

// Status reports one campaign.
func (c *Client) Status(ctx context.Context, name string) (campaign.Status, error) {
	return call[campaign.Status](ctx, c, http.MethodGet, campaignPath(name, ""), none{})
}

// Experiment is a campaign's file.
func (c *Client) Experiment(ctx context.Context, name string) (string, error) {
	file, err := call[experimentFile](ctx, c, http.MethodGet, campaignPath(name, "/experiment"), none{})
	return file.Source, err
}

// Pause returns once the campaign has stopped.
func (c *Client) Pause(ctx context.Context, name string) (campaign.Status, error) {
	return call[campaign.Status](ctx, c, http.MethodPost, campaignPath(name, "/pause"), none{})
}

// Cancel returns once the campaign has stopped.
func (c *Client) Cancel(ctx context.Context, name string) (campaign.Status, error) {
	return call[campaign.Status](ctx, c, http.MethodPost, campaignPath(name, "/cancel"), none{})
}

// Resume queues a campaign again, with any part of the goal that is set.
func (c *Client) Resume(ctx context.Context, name string, goal record.Goal) (campaign.Status, error) {
	return call[campaign.Status](ctx, c, http.MethodPost, campaignPath(name, "/resume"), goal)
}

// Dataset fetches a dataset on one metric, or on its main one for "".
func (c *Client) Dataset(ctx context.Context, name, metric string) (library.Stored, error) {
	return call[library.Stored](ctx, c, http.MethodGet, "datasets/"+url.PathEscape(name)+"?metric="+url.QueryEscape(metric), none{})
}

// Import stores a dataset under its name.
func (c *Client) Import(ctx context.Context, data dataset.Dataset) error {
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	// On a small machine, the daemon needs the room that the samples took here.
	debug.FreeOSMemory()
	_, err = call[none](ctx, c, http.MethodPost, "datasets", json.RawMessage(encoded))
	return err
}

// Delete removes a dataset and its campaign.
func (c *Client) Delete(ctx context.Context, name string) error {
	_, err := call[none](ctx, c, http.MethodDelete, "datasets/"+url.PathEscape(name), none{})
	return err
}

// Doctor tries the daemon's machine.
func (c *Client) Doctor(ctx context.Context) ([]doctor.Finding, error) {
	return call[[]doctor.Finding](ctx, c, http.MethodPost, "doctor", none{})
}

// Watch receives a status at each change, until the campaign ends.
func (c *Client) Watch(ctx context.Context, name string, receive func(campaign.Status) error) error {
	body, err := c.send(ctx, http.MethodGet, campaignPath(name, "/events"), nil)
	if err != nil {
		return err
	}
	defer body.Close()
	return eachLine(ctx, c, json.NewDecoder(body), receive)
}

// Runs receives a campaign's columns, then each of its runs.
func (c *Client) Runs(ctx context.Context, name string, withDetail bool, begin func(library.Columns) error, receive func(results.JudgedRun) error) error {
	path := campaignPath(name, "/runs")
	if withDetail {
		path += "?detail"
	}
	body, err := c.send(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := json.NewDecoder(body)
	var columns library.Columns
	if err := lines.Decode(&columns); err != nil {
		return c.lost(ctx, err)
	}
	if err := begin(columns); err != nil {
		return err
	}
	return eachLine(ctx, c, lines, receive)
}

// Backup writes a consistent copy of the store.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	body, err := c.send(ctx, http.MethodGet, "backup", nil)
	if err != nil {
		return err
	}
	defer body.Close()
	_, err = io.Copy(w, body)
	return err
}
