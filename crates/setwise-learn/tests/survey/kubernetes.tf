# Part of the survey in docs/learn.md. Add a provider block for a local server.

resource "kubernetes_config_map_v1" "settings" {
  metadata { name = "settings" }
  data = { empty = "", json = "{ \"a\": 1 }" }
}

resource "kubernetes_storage_class_v1" "fast" {
  metadata { name = "fast" }
  storage_provisioner = "example.com/disk"
  mount_options       = ["noatime", "discard"]
}

resource "kubernetes_persistent_volume_claim_v1" "data" {
  wait_until_bound = false
  metadata { name = "data" }
  spec {
    access_modes = ["ReadWriteOnce"]
    resources { requests = { storage = "1.5Gi" } }
  }
}

resource "kubernetes_priority_class_v1" "high" {
  metadata { name = "high" }
  value = 1000
}

resource "kubernetes_pod_disruption_budget_v1" "web" {
  metadata { name = "web" }
  spec {
    max_unavailable = "20%"
    selector {}
  }
}

resource "kubernetes_role_v1" "reader" {
  metadata { name = "reader" }
  rule {
    api_groups = [""]
    resources  = ["pods"]
    verbs      = ["list", "get"]
  }
}

resource "kubernetes_role_binding_v1" "reader" {
  metadata { name = "reader" }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Role"
    name      = "reader"
  }
  subject {
    kind = "User"
    name = "ann"
  }
}

resource "kubernetes_service_v1" "headless" {
  metadata { name = "headless" }
  spec {
    cluster_ip = "None"
    port {
      port        = 80
      target_port = "http"
    }
  }
}

resource "kubernetes_ingress_v1" "web" {
  metadata { name = "web" }
  spec {
    tls {}
    default_backend {
      service {
        name = "web"
        port { number = 80 }
      }
    }
  }
}

resource "kubernetes_limit_range_v1" "pods" {
  metadata { name = "pods" }
  spec {
    limit {
      type    = "Container"
      default = { cpu = "0.2", memory = "0.5Gi" }
    }
  }
}

resource "kubernetes_cron_job_v1" "backup" {
  metadata { name = "backup" }
  spec {
    schedule = "@daily"
    job_template {
      metadata {}
      spec {
        template {
          metadata {}
          spec {
            container {
              name  = "backup"
              image = "backup"
              resources { limits = { cpu = "1000m" } }
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_stateful_set_v1" "db" {
  wait_for_rollout = false
  metadata { name = "db" }
  spec {
    service_name = "db"
    selector { match_labels = { app = "db" } }
    template {
      metadata { labels = { app = "db" } }
      spec {
        affinity {}
        host_network = true
        container {
          name  = "db"
          image = "db"
          port { container_port = 5432 }
        }
      }
    }
  }
}

resource "kubernetes_daemon_set_v1" "agent" {
  wait_for_rollout = false
  metadata { name = "agent" }
  spec {
    selector { match_labels = { app = "agent" } }
    template {
      metadata { labels = { app = "agent" } }
      spec {
        toleration { operator = "Exists" }
        container {
          name  = "agent"
          image = "agent"
          env {
            name = "CPU"
            value_from {
              resource_field_ref { resource = "limits.cpu" }
            }
          }
        }
      }
    }
  }
}

resource "kubernetes_manifest" "quota" {
  manifest = { apiVersion = "v1", kind = "ResourceQuota", metadata = { name = "quota", namespace = "kube-public" }, spec = { hard = { "limits.memory" = "2048Mi", pods = 1000 } } }
}

resource "kubernetes_manifest" "policy" {
  manifest = { apiVersion = "networking.k8s.io/v1", kind = "NetworkPolicy", metadata = { name = "deny", namespace = "default" }, spec = { podSelector = {}, ingress = [], policyTypes = ["Ingress"] } }
}

resource "kubernetes_manifest" "service" {
  manifest = { apiVersion = "v1", kind = "Service", metadata = { name = "api", namespace = "default" }, spec = { publishNotReadyAddresses = false, ports = [{ port = 80, protocol = "TCP" }] } }
}
