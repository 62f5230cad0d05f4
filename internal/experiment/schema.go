package experiment

import _ "embed"

// Schema is the file's JSON schema, for editors. It knows keys and forms; Parse also checks levels and how parts fit.
//
//go:embed schema.json
var Schema string
