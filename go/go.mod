module github.com/setwise/setwise/go

go 1.24.0

// SDKv2 and the framework are left out on purpose, so do not run `go mod tidy`
// here. A provider has its own, and each of their releases builds with only a
// few versions of terraform-plugin-go, so any minimum would be wrong for some.
// For the tests, go.work supplies the newest and oldest.mod the oldest.
require github.com/hashicorp/terraform-plugin-go v0.30.0
