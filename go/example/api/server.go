package api

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"sync"
	"time"
)

// A Document is a stored object, or the body of a request.
type Document = map[string]any

// A Server stores documents at /KIND/NAME. PUT replaces one, and PATCH replaces
// the fields that it is given. Its zero value is ready to use.
type Server struct {
	// IgnoreZeros makes PATCH skip a field whose value is 0.
	IgnoreZeros bool

	mu        sync.Mutex
	documents map[string]Document
	lastBody  []byte
	lastID    int
}

// LastBody returns the JSON of the latest PUT or PATCH.
func (s *Server) LastBody() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.lastBody)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := strings.TrimPrefix(r.URL.Path, "/")
	document, found := s.documents[path]
	if !found && r.Method != http.MethodPut {
		http.NotFound(w, r)
		return
	}
	switch r.Method {
	case http.MethodDelete:
		delete(s.documents, path)
	case http.MethodPut, http.MethodPatch:
		var body Document
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil || body == nil {
			http.Error(w, "the body is not a JSON object", http.StatusBadRequest)
			return
		}
		s.lastBody, _ = json.Marshal(body)
		if r.Method == http.MethodPut {
			document = body
		} else {
			maps.DeleteFunc(body, func(_ string, v any) bool { return s.IgnoreZeros && v == 0.0 })
			maps.Copy(document, body)
		}
		s.store(path, document)
	}
	json.NewEncoder(w).Encode(document)
}

func (s *Server) store(path string, document Document) {
	switch kind, _, _ := strings.Cut(path, "/"); kind {
	case "clusters":
		document["status"] = "running"
		for _, pool := range Objects(document["node_pools"]) {
			if pool["version"] == nil {
				pool["version"] = ""
			}
		}
		s.identify(document, s.documents[path], "node_pools")
	case "tables":
		if retention, err := time.ParseDuration(fmt.Sprint(document["retention"])); err == nil {
			document["retention"] = fmt.Sprintf("%.0fs", retention.Seconds())
		}
		if labels, ok := document["labels"].(Document); ok {
			labels["managed-by"] = "server"
		}
	case "firewalls":
		s.identify(document, s.documents[path], "rules")
	}
	if s.documents == nil {
		s.documents = map[string]Document{}
	}
	s.documents[path] = document
}

// identify gives each element an id, which lasts as long as its name.
func (s *Server) identify(document, previous Document, field string) {
	ids := map[any]any{}
	for _, element := range Objects(previous[field]) {
		ids[element["name"]] = element["id"]
	}
	for _, element := range Objects(document[field]) {
		if element["id"] = ids[element["name"]]; element["id"] == nil {
			s.lastID++
			element["id"] = fmt.Sprintf("id-%d", s.lastID)
		}
	}
}

// Objects returns the documents in a decoded JSON array.
func Objects(array any) []Document {
	members, _ := array.([]any)
	var objects []Document
	for _, member := range members {
		if object, ok := member.(Document); ok {
			objects = append(objects, object)
		}
	}
	return objects
}
