package catalog

import _ "embed" // for Schema

// SchemaPath is the name under which a catalog includes the schema.
const SchemaPath = "whyopt/OptRemarks.td"

//go:embed whyopt/OptRemarks.td
var schema string

// Schema returns the TableGen classes in which catalogs are written.
func Schema() string { return schema }
