variable "name" {}
variable "cidr" {}
variable "zones" {}
variable "ipv6" { default = false }
variable "single_nat" { default = false }
variable "name_tags" { default = true }

locals {
  vpc_id      = try(aws_vpc_ipv4_cidr_block_association.extra[0].vpc_id, aws_vpc.this[0].id, "")
  zones       = length(var.zones)
  gateways    = var.single_nat ? 1 : local.zones
  gateway_ips = aws_eip.nat[*].id
  log_group   = aws_cloudwatch_log_group.flow[0].arn
  tags        = var.name_tags ? { Name = var.name } : {}
}

resource "aws_vpc" "this" {
  count                            = 1
  cidr_block                       = var.cidr
  assign_generated_ipv6_cidr_block = var.ipv6
  tags                             = local.tags
}
resource "aws_vpc_ipv4_cidr_block_association" "extra" {
  count      = var.single_nat ? 1 : 0
  vpc_id     = aws_vpc.this[0].id
  cidr_block = "10.99.0.0/16"
}
resource "aws_vpc_dhcp_options" "this" {
  count               = 1
  domain_name_servers = ["AmazonProvidedDNS"]
}
resource "aws_vpc_dhcp_options_association" "this" {
  count           = 1
  vpc_id          = local.vpc_id
  dhcp_options_id = aws_vpc_dhcp_options.this[0].id
}
resource "aws_internet_gateway" "this" {
  count  = 1
  vpc_id = local.vpc_id
  tags   = local.tags
}

resource "aws_subnet" "public" {
  count                = local.zones
  vpc_id               = local.vpc_id
  cidr_block           = cidrsubnet(var.cidr, 8, count.index)
  availability_zone    = element(var.zones, count.index)
  availability_zone_id = local.zones == 0 ? "none" : null
  ipv6_cidr_block      = var.ipv6 ? cidrsubnet(aws_vpc.this[0].ipv6_cidr_block, 8, count.index) : null
  tags                 = local.tags
}
resource "aws_subnet" "private" {
  count             = local.zones
  vpc_id            = local.vpc_id
  cidr_block        = cidrsubnet(var.cidr, 8, 10 + count.index)
  availability_zone = element(var.zones, count.index)
  ipv6_cidr_block   = var.ipv6 ? cidrsubnet(aws_vpc.this[0].ipv6_cidr_block, 8, 10 + count.index) : null
  tags              = local.tags
}
resource "aws_db_subnet_group" "this" {
  count      = 1
  name       = var.name
  subnet_ids = aws_subnet.private[*].id
}

resource "aws_route_table" "public" {
  count  = 1
  vpc_id = local.vpc_id
  tags   = local.tags
}
resource "aws_route_table" "private" {
  count  = local.gateways
  vpc_id = local.vpc_id
  tags   = local.tags
}
resource "aws_route_table_association" "public" {
  count          = local.zones
  subnet_id      = element(aws_subnet.public[*].id, count.index)
  route_table_id = element(aws_route_table.public[*].id, local.zones > 9 ? count.index : 0)
}
resource "aws_route_table_association" "private" {
  count          = local.zones
  subnet_id      = element(aws_subnet.private[*].id, count.index)
  route_table_id = element(aws_route_table.private[*].id, var.single_nat ? 0 : count.index)
}
resource "aws_route" "public" {
  count                  = 1
  route_table_id         = aws_route_table.public[count.index].id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this[0].id
  timeouts { create = "5m" }
}
resource "aws_eip" "nat" {
  count      = local.gateways
  domain     = "vpc"
  depends_on = [aws_internet_gateway.this]
}
resource "aws_nat_gateway" "this" {
  count         = local.gateways
  allocation_id = element(local.gateway_ips, var.single_nat ? 0 : count.index)
  subnet_id     = element(aws_subnet.public[*].id, var.single_nat ? 0 : count.index)
}
resource "aws_route" "private" {
  count                  = local.gateways
  route_table_id         = element(aws_route_table.private[*].id, count.index)
  destination_cidr_block = "0.0.0.0/0"
  nat_gateway_id         = element(aws_nat_gateway.this[*].id, count.index)
}

resource "aws_default_security_group" "this" {
  count  = 1
  vpc_id = aws_vpc.this[0].id
  dynamic "ingress" {
    for_each = []
    content {
      from_port = 0
      to_port   = 0
      protocol  = "-1"
    }
  }
}
resource "aws_default_route_table" "this" {
  count                  = 1
  default_route_table_id = aws_vpc.this[0].default_route_table_id
  propagating_vgws       = []
}
resource "aws_default_network_acl" "this" {
  count                  = 1
  default_network_acl_id = aws_vpc.this[0].default_network_acl_id
  subnet_ids             = null
  dynamic "ingress" {
    for_each = [100]
    content {
      rule_no    = ingress.value
      action     = "allow"
      from_port  = 0
      to_port    = 0
      protocol   = "-1"
      cidr_block = "0.0.0.0/0"
    }
  }
  lifecycle { ignore_changes = [subnet_ids] }
}
resource "aws_network_acl" "private" {
  count      = 1
  vpc_id     = local.vpc_id
  subnet_ids = aws_subnet.private[*].id
}
resource "aws_network_acl_rule" "private" {
  count          = 2
  network_acl_id = aws_network_acl.private[0].id
  egress         = count.index == 1
  rule_number    = 100
  rule_action    = "allow"
  protocol       = "-1"
  cidr_block     = "0.0.0.0/0"
}

resource "aws_cloudwatch_log_group" "flow" {
  count = 1
  name  = "/flow/${local.vpc_id}"
}
data "aws_iam_policy_document" "flow" {
  statement {
    actions   = ["logs:PutLogEvents"]
    resources = [local.log_group]
  }
}
resource "aws_iam_role" "flow" {
  count              = 1
  name_prefix        = "flow-"
  assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "vpc-flow-logs.amazonaws.com" } }] })
}
resource "aws_iam_policy" "flow" {
  count       = 1
  name_prefix = "flow-"
  policy      = data.aws_iam_policy_document.flow.json
}
resource "aws_iam_role_policy_attachment" "flow" {
  count      = 1
  role       = aws_iam_role.flow[0].name
  policy_arn = aws_iam_policy.flow[0].arn
}
resource "aws_flow_log" "this" {
  count           = 1
  vpc_id          = local.vpc_id
  traffic_type    = "ALL"
  log_destination = local.log_group
  iam_role_arn    = aws_iam_role.flow[0].arn
}

output "vpc_id" { value = try(aws_vpc.this[0].id, null) }
output "private_subnets" { value = aws_subnet.private[*].id }
