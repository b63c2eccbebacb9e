# Written by "make generate". Do not edit.
apiVersion: v2
name: chandler
description: Supplies applications with backing services and the Secrets they want
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
