// Package setwise reconciles Terraform's nested blocks. It pairs each element
// with its counterpart, then compares field by field, knowing which zeros mean
// something.
//
// Most providers need only [Rule] from this package, and then:
//
//   - setwise5 or setwise6, to wrap their protocol server;
//   - setwisesdk or setwisefw, for functions on SDKv2 or framework values.
//
// [Schema] offers every operation on wire bytes.
//
// The engine is the setwise Rust library, translated to Go. It needs no cgo.
// Everything here is safe for concurrent use and reports bad input as an error.
package setwise
