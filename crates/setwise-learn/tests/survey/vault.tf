# Part of the survey in docs/learn.md. Add a provider block for a local server.

resource "vault_mount" "pki" {
  path        = "pki"
  type        = "pki"
  description = "Internal CA "
}

resource "vault_mount" "kv" {
  path                        = "kv"
  type                        = "kv"
  options                     = { version = "2" }
  audit_non_hmac_request_keys = ["b", "a"]
}

resource "vault_mount" "ssh" {
  path = "ssh"
  type = "ssh"
}

resource "vault_mount" "transit" {
  path = "transit"
  type = "transit"
}

resource "vault_pki_secret_backend_root_cert" "root" {
  backend     = vault_mount.pki.path
  type        = "internal"
  common_name = "example.com"
  ttl         = "87600h"
}

resource "vault_pki_secret_backend_issuer" "root" {
  backend                        = vault_mount.pki.path
  issuer_ref                     = vault_pki_secret_backend_root_cert.root.issuer_id
  issuer_name                    = "root"
  revocation_signature_algorithm = "sha256withrsa"
  leaf_not_after_behavior        = "truncate"
}

resource "vault_pki_secret_backend_role" "web" {
  backend             = vault_mount.pki.path
  name                = "web"
  ext_key_usage       = ["serverauth", "ClientAuth"]
  allowed_uri_sans    = ["spiffe://Example/*"]
  not_before_duration = "0.5m"
  country             = ["de"]
  policy_identifiers  = ["1.3.6.1.4.1.1"]
}

resource "vault_pki_secret_backend_config_auto_tidy" "tidy" {
  backend           = vault_mount.pki.path
  enabled           = true
  tidy_cert_store   = true
  interval_duration = "12h"
  safety_buffer     = "72h"
}

resource "vault_pki_secret_backend_config_cluster" "cluster" {
  backend = vault_mount.pki.path
  path    = "http://127.0.0.1:8200/v1/pki/"
}

resource "vault_ssh_secret_backend_role" "otp" {
  backend       = vault_mount.ssh.path
  name          = "otp"
  key_type      = "otp"
  default_user  = "ubuntu"
  cidr_list     = "10.0.0.0/8, 192.168.0.0/16"
  allowed_users = "ubuntu,admin"
}

resource "vault_ssh_secret_backend_role" "ca" {
  backend                 = vault_mount.ssh.path
  name                    = "ca"
  key_type                = "ca"
  allow_host_certificates = true
  not_before_duration     = "1m"
  default_extensions      = { permit-pty = "" }
}

resource "vault_transit_secret_backend_key" "hmac" {
  backend    = vault_mount.transit.path
  name       = "signing"
  type       = "ed25519"
  exportable = true
}

resource "vault_kv_secret_backend_v2" "kv" {
  mount                = vault_mount.kv.path
  max_versions         = 5
  delete_version_after = 3600
}

resource "vault_github_auth_backend" "github" {
  organization    = "Example"
  organization_id = 1
  base_url        = "https://github.example.com/api/v3"
  token_policies  = ["Dev"]
}

resource "vault_github_team" "dev" {
  backend  = vault_github_auth_backend.github.id
  team     = "developers"
  policies = ["dev", "Admin"]
}

resource "vault_okta_auth_backend" "okta" {
  organization = "example"
  token        = "dummy-okta-token"
  token_ttl    = 3600
}

resource "vault_okta_auth_backend_user" "ann" {
  path     = vault_okta_auth_backend.okta.path
  username = "ann"
  groups   = ["Ops"]
  policies = ["Ops"]
}

resource "vault_auth_backend" "jwt" {
  type = "jwt"
  tune {
    listing_visibility = "unauth"
    default_lease_ttl  = "90m"
  }
}

resource "vault_jwt_auth_backend_role" "ci" {
  backend           = vault_auth_backend.jwt.path
  role_name         = "ci"
  role_type         = "jwt"
  user_claim        = "sub"
  bound_audiences   = ["vault"]
  bound_claims      = { ref = "main, release" }
  token_policies    = ["CI"]
  token_bound_cidrs = ["192.0.2.7/32"]
}

resource "vault_auth_backend" "aws" { type = "aws" }

resource "vault_aws_auth_backend_role" "ec2" {
  backend        = vault_auth_backend.aws.path
  role           = "ec2"
  auth_type      = "ec2"
  bound_ami_ids  = ["ami-1"]
  token_policies = ["default", "Web"]
}

resource "vault_aws_secret_backend" "aws" {
  access_key = "dummy-access"
  secret_key = "dummy-secret"
}

resource "vault_aws_secret_backend_role" "deploy" {
  backend         = vault_aws_secret_backend.aws.path
  name            = "deploy"
  credential_type = "iam_user"
  user_path       = "/deploy/"
  policy_document = "{ \"Version\": \"2012-10-17\", \"Statement\": [] }"
}

resource "vault_identity_entity" "ann" {
  name     = "ann"
  metadata = {}
}

resource "vault_identity_group" "external" {
  name     = "external"
  type     = "external"
  policies = ["ops"]
}

resource "vault_identity_oidc_client" "app" {
  name          = "app"
  redirect_uris = ["https://App.example.com/callback"]
  assignments   = ["allow_all"]
}

resource "vault_identity_oidc_provider" "main" {
  name          = "main"
  https_enabled = false
  issuer_host   = "127.0.0.1:8200"
}

resource "vault_identity_mfa_totp" "totp" {
  issuer    = "Example"
  algorithm = "SHA256"
}

resource "vault_quota_rate_limit" "global" {
  name     = "global"
  rate     = 50000
  interval = 60
}

resource "vault_token_auth_backend_role" "batch" {
  role_name             = "batch"
  allowed_policies_glob = ["Team-*"]
  token_type            = "batch"
  orphan                = true
  renewable             = false
}
