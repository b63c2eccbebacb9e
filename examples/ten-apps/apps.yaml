# Written by "make generate". Do not edit.
apiVersion: v1
kind: Secret
metadata:
  name: accounts-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: accounts
---
apiVersion: v1
kind: Secret
metadata:
  name: accounts-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: accounts
---
apiVersion: v1
kind: Secret
metadata:
  name: accounts-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: accounts
---
apiVersion: v1
kind: Secret
metadata:
  name: billing-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: billing
---
apiVersion: v1
kind: Secret
metadata:
  name: billing-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: billing
---
apiVersion: v1
kind: Secret
metadata:
  name: billing-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: billing
---
apiVersion: v1
kind: Secret
metadata:
  name: cart-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: cart
---
apiVersion: v1
kind: Secret
metadata:
  name: cart-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: cart
---
apiVersion: v1
kind: Secret
metadata:
  name: cart-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: cart
---
apiVersion: v1
kind: Secret
metadata:
  name: catalog-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: catalog
---
apiVersion: v1
kind: Secret
metadata:
  name: catalog-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: catalog
---
apiVersion: v1
kind: Secret
metadata:
  name: catalog-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: catalog
---
apiVersion: v1
kind: Secret
metadata:
  name: checkout-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: checkout
---
apiVersion: v1
kind: Secret
metadata:
  name: checkout-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: checkout
---
apiVersion: v1
kind: Secret
metadata:
  name: checkout-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: checkout
---
apiVersion: v1
kind: Secret
metadata:
  name: gateway-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: gateway
---
apiVersion: v1
kind: Secret
metadata:
  name: gateway-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: gateway
---
apiVersion: v1
kind: Secret
metadata:
  name: gateway-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: gateway
---
apiVersion: v1
kind: Secret
metadata:
  name: mailer-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: mailer
---
apiVersion: v1
kind: Secret
metadata:
  name: mailer-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: mailer
---
apiVersion: v1
kind: Secret
metadata:
  name: mailer-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: mailer
---
apiVersion: v1
kind: Secret
metadata:
  name: reviews-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: reviews
---
apiVersion: v1
kind: Secret
metadata:
  name: reviews-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: reviews
---
apiVersion: v1
kind: Secret
metadata:
  name: reviews-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: reviews
---
apiVersion: v1
kind: Secret
metadata:
  name: search-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: search
---
apiVersion: v1
kind: Secret
metadata:
  name: search-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: search
---
apiVersion: v1
kind: Secret
metadata:
  name: search-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: search
---
apiVersion: v1
kind: Secret
metadata:
  name: shipping-dev
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: dev
    chandler.dev/template-from: app-env
    chandler.dev/var.app: shipping
---
apiVersion: v1
kind: Secret
metadata:
  name: shipping-staging
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: staging
    chandler.dev/template-from: app-env
    chandler.dev/var.app: shipping
---
apiVersion: v1
kind: Secret
metadata:
  name: shipping-prod
  labels:
    example: ten-apps
  annotations:
    fancycrets.secretSource.0: common
    fancycrets.secretSource.1: prod
    chandler.dev/template-from: app-env
    chandler.dev/var.app: shipping
