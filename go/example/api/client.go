// Package api is a small document store over HTTP, and a client for it. It has
// the quirks of the real APIs behind the five bug reports that the scenarios
// reproduce.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
)

// A Client talks to a Server.
type Client struct {
	Endpoint string
}

// FromEnvironment returns a client for the server at $EXAMPLE_ENDPOINT.
func FromEnvironment() Client {
	return Client{Endpoint: os.Getenv("EXAMPLE_ENDPOINT")}
}

// Do sends body, unless it is nil, to a path such as "buckets/logs", and
// decodes the stored document into answer, unless that is nil.
func (c Client) Do(ctx context.Context, method, path string, body, answer any) error {
	var request bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&request).Encode(body); err != nil {
			return err
		}
	}
	req, err := http.NewRequestWithContext(ctx, method, c.Endpoint+"/"+path, &request)
	if err != nil {
		return err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	if err != nil {
		return err
	}
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("%s %s: %s: %s", method, path, resp.Status, text)
	}
	if answer == nil {
		return nil
	}
	return json.Unmarshal(text, answer)
}
