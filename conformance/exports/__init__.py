"""The contract in other forms: JSON Schemas, OpenAPI, a structured document, and the page of rules."""
