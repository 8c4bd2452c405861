terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  max_retries                 = 1
}
module "new" {
  source = "./network"
  name   = "shop"
  cidr   = "10.1.0.0/16"
  zones  = ["us-east-1a", "us-east-1b"]
}
module "new_untagged" {
  source     = "./network"
  name       = "lab"
  cidr       = "10.2.0.0/16"
  zones      = ["us-east-1a", "us-east-1b"]
  single_nat = true
  name_tags  = false
}
resource "aws_security_group" "app" {
  name   = "app"
  vpc_id = module.new.vpc_id
}
