# Part of the survey in docs/learn.md. Add a provider block for a local server.

resource "postgresql_role" "owner" {
  name        = "owner"
  valid_until = "2031-12-31 23:59:59"
}

resource "postgresql_role" "app" {
  name                                = "app"
  login                               = true
  search_path                         = ["App", "public"]
  idle_in_transaction_session_timeout = 60000
}

resource "postgresql_role" "reader" {
  name        = "reader"
  valid_until = "2031-01-01T01:00:00+01:00"
}

resource "postgresql_database" "shop" {
  name     = "shop"
  owner    = postgresql_role.owner.name
  encoding = "UTF-8"
  lc_ctype = "C"
}

resource "postgresql_database" "legacy" {
  name     = "legacy"
  encoding = "iso-8859-1"
  template = "template0"
}

resource "postgresql_schema" "app" {
  name  = "app"
  owner = postgresql_role.owner.name
}

resource "postgresql_extension" "plpgsql" {
  name     = "plpgsql"
  database = postgresql_database.shop.name
}

resource "postgresql_grant" "connect" {
  database    = postgresql_database.shop.name
  role        = postgresql_role.app.name
  object_type = "database"
  privileges  = ["CONNECT", "TEMPORARY"]
}

resource "postgresql_default_privileges" "sequences" {
  database    = "postgres"
  role        = postgresql_role.reader.name
  owner       = postgresql_role.owner.name
  schema      = postgresql_schema.app.name
  object_type = "sequence"
  privileges  = ["USAGE", "SELECT"]
}

resource "postgresql_function" "is_even" {
  name       = "is_even"
  returns    = "bool"
  language   = "sql"
  volatility = "IMMUTABLE"
  body       = "SELECT n % 2 = 0;"
  arg {
    name = "n"
    type = "bigint"
  }
}

resource "postgresql_function" "touch" {
  name    = "touch"
  returns = "TRIGGER"
  body    = "  BEGIN RETURN NEW; END;  "
}

resource "postgresql_function" "today" {
  name     = "today"
  returns  = "timestamptz"
  language = "sql"
  body     = "SELECT now()"
}

resource "postgresql_publication" "all" {
  name          = "everything"
  all_tables    = true
  publish_param = ["delete", "insert", "update"]
}
