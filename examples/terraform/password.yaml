# A module whose outputs land in the Secret "shop-db-outputs". A new length would destroy the
# password, so that plan waits for "chandler approve tfm/shop-db".
apiVersion: chandler.dev/v1alpha1
kind: TerraformModule
metadata:
  name: shop-db
spec:
  source:
    inline:
      main.tf: |
        variable "length" { type = number }

        resource "random_password" "shop" {
          length = var.length
        }

        output "password" {
          value     = random_password.shop.result
          sensitive = true
        }
  vars:
    length: 24
---
# A random string in the Secret "session-simple-outputs".
apiVersion: infra.opr8r/v1alpha1
kind: SimpleResource
metadata:
  name: session
spec:
  length: 32
  vars:
    special: "false"
