# A comment.
provider "example.com/acme/cloud" {
  version     = "5.15.0"
  constraints = ">= 5.0.0"
  hashes = [
    "h1:ab/c=",
    "zh:00ff",
  ]
}
