# Written by "make generate". Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraformmodules.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: TerraformModule
    plural: terraformmodules
    singular: terraformmodule
    shortNames:
      - tfm
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: phase
          type: string
          jsonPath: .status.phase
        - name: plan
          type: string
          jsonPath: .status.plan.id
        - name: resources
          type: integer
          jsonPath: .status.state.resources
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Terraform module that is kept applied, and a Secret with its outputs.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The name of an existing state Secret to adopt, such as one that a deleted object retained.
                  type: string
                source:
                  type: object
                  properties:
                    inline:
                      description: Files by name, such as main.tf or modules/db/main.tf.
                      type: object
                      additionalProperties:
                        type: string
                    configMapRef:
                      description: A ConfigMap whose keys are the files.
                      type: object
                      properties:
                        name:
                          type: string
                          description: The name of an object in this namespace.
                      required:
                        - name
                    git:
                      description: A git repository. Its submodules are fetched too.
                      type: object
                      properties:
                        url:
                          type: string
                          description: "The repository's URL: https, http, ssh or git."
                        ref:
                          description: "A branch, a tag or a commit id. Default: HEAD."
                          type: string
                        secretRef:
                          description: A Secret with username and password, or identity and known_hosts.
                          type: object
                          properties:
                            name:
                              type: string
                              description: The name of an object in this namespace.
                          required:
                            - name
                      required:
                        - url
                    archive:
                      description: A tar, tar.gz or zip archive.
                      type: object
                      properties:
                        url:
                          type: string
                          description: "The archive's URL: https, http, or oci://HOST/REPOSITORY:TAG."
                        secretRef:
                          description: For oci://, a Secret with username and password, or of type kubernetes.io/dockerconfigjson.
                          type: object
                          properties:
                            name:
                              type: string
                              description: The name of an object in this namespace.
                          required:
                            - name
                        plainHttp:
                          description: For oci://, reach the registry without TLS.
                          type: boolean
                        sha256:
                          description: The archive's SHA-256. Any other content is refused.
                          type: string
                      required:
                        - url
                    path:
                      description: "The module's folder in the source. Default: the source's root."
                      type: string
                  x-kubernetes-validations:
                    - rule: "[has(self.inline), has(self.configMapRef), has(self.git), has(self.archive)].exists_one(set, set)"
                      message: set exactly one of inline, configMapRef, git, archive
                vars:
                  description: Variables that the module declares, of any type. These override varsFrom.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                varsFrom:
                  description: Secrets and ConfigMaps to read variables from. A later entry overrides an earlier one.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        description: A Secret to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The Secret's name.
                          namespace:
                            description: The Secret's namespace. A Secret in another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      configMapRef:
                        description: A ConfigMap to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                      keys:
                        description: "A map from each variable to the key that has its value. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                      json:
                        description: The variables whose text is JSON, such as a list.
                        type: array
                        items:
                          type: string
                    x-kubernetes-validations:
                      - rule: "[has(self.secretRef), has(self.configMapRef)].exists_one(set, set)"
                        message: set exactly one of secretRef, configMapRef
                env:
                  description: Environment variables. These override envFrom.
                  type: object
                  additionalProperties:
                    type: string
                envFrom:
                  description: Secrets and ConfigMaps to read environment variables from, such as providers' credentials. A later entry overrides an earlier one.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        description: A Secret to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The Secret's name.
                          namespace:
                            description: The Secret's namespace. A Secret in another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      configMapRef:
                        description: A ConfigMap to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                      keys:
                        description: "A map from each variable to the key that has its value. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                    x-kubernetes-validations:
                      - rule: "[has(self.secretRef), has(self.configMapRef)].exists_one(set, set)"
                        message: set exactly one of secretRef, configMapRef
                approval:
                  description: "Which plans are applied without approval: none (Manual), all (Auto), or those that only create, update, move and import (NonDestructive, the default)."
                  type: string
                  enum:
                    - Manual
                    - Auto
                    - NonDestructive
                drift:
                  type: object
                  properties:
                    interval:
                      description: "How often to plan again. Default: 1h."
                      type: string
                      maxLength: 30
                      pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                    policy:
                      description: "What to do about drift: Report it, Correct it (subject to spec.approval), or Ignore it. Default: Report."
                      type: string
                      enum:
                        - Report
                        - Correct
                        - Ignore
                outputs:
                  type: object
                  properties:
                    secretName:
                      description: "The Secret for the outputs. Default: <name>-outputs."
                      type: string
                    keys:
                      description: "A map from each key of the Secret to the output that has its value. Default: every output, under its own name."
                      type: object
                      additionalProperties:
                        type: string
                state:
                  type: object
                  properties:
                    secretName:
                      description: "The Secret for the state. It cannot change once the state exists. Default: <name>-tfstate."
                      type: string
                      maxLength: 240
                    backend:
                      description: "Where the state is stored: in a Secret (the default), or in the backend that the Module declares."
                      type: string
                      enum:
                        - Secret
                        - Module
                runner:
                  type: object
                  properties:
                    image:
                      description: "The image for the Job. It must have chandler and test on PATH. Default: --terraform-image."
                      type: string
                    engine:
                      description: "The program to run. Default: --terraform-engine."
                      type: string
                      enum:
                        - tofu
                        - terraform
                    resources:
                      type: object
                      properties:
                        requests:
                          description: The runner container's resource requests.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        limits:
                          description: The runner container's resource limits. ephemeral-storage also sizes the scratch volume, which is 5Gi by default.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    timeout:
                      description: "How long a run may take before it is interrupted. Default: 30m."
                      type: string
                      maxLength: 30
                      pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                    serviceAccountName:
                      description: The ServiceAccount to run as, for example for a workload identity. It must be listed in --terraform-service-accounts.
                      type: string
                    nodeSelector:
                      description: The labels that the pod's node must have.
                      type: object
                      additionalProperties:
                        type: string
                    tolerations:
                      description: The taints that the pod tolerates.
                      maxItems: 50
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            description: The taint's key. Empty, with Exists, matches every taint.
                            type: string
                          operator:
                            description: "Default: Equal."
                            type: string
                            enum:
                              - Equal
                              - Exists
                          value:
                            description: The taint's value.
                            type: string
                          effect:
                            description: "The taint's effect. Default: any."
                            type: string
                            enum:
                              - ""
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                          tolerationSeconds:
                            description: How long to tolerate a NoExecute taint.
                            type: integer
                    labels:
                      description: Further labels for the pod.
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      description: Further annotations for the pod.
                      type: object
                      additionalProperties:
                        type: string
                    imagePullSecrets:
                      description: Secrets with credentials for the image's registry.
                      maxItems: 20
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
              required:
                - source
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                phase:
                  description: Pending, Applying, Ready, Error or Destroying; for a TerraformModule also Planning and AwaitingApproval.
                  type: string
                message:
                  description: The message of the Ready condition.
                  type: string
                plan:
                  description: The plan that waits for approval.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The value for chandler.dev/approve.
                    run:
                      type: string
                      description: The id of the run that made the plan.
                    revision:
                      description: The commit, or the archive's digest, that was planned.
                      type: string
                    add:
                      type: integer
                    change:
                      type: integer
                    destroy:
                      type: integer
                    resources:
                      type: array
                      items:
                        type: object
                        properties:
                          address:
                            type: string
                          action:
                            type: string
                        required:
                          - address
                          - action
                      description: The first 50 changes, with the destructive ones first.
                  required:
                    - id
                    - run
                    - add
                    - change
                    - destroy
                    - resources
                run:
                  description: The latest run.
                  type: object
                  properties:
                    id:
                      type: string
                    job:
                      description: The run's Job, which is kept for an hour.
                      type: string
                    action:
                      type: string
                      description: plan (which may go on to apply), apply (an approved plan) or destroy.
                    startedAt:
                      type: string
                      format: date-time
                    finishedAt:
                      type: string
                      format: date-time
                    result:
                      description: Clean (no changes), Held (a plan waits for approval), Applied, Failed or Unknown.
                      type: string
                  required:
                    - id
                    - action
                    - startedAt
                lastApplied:
                  type: object
                  properties:
                    planId:
                      description: The plan's id, if the plan needed approval.
                      type: string
                    revision:
                      description: The commit, or the archive's digest.
                      type: string
                    time:
                      type: string
                      format: date-time
                  required:
                    - time
                lastApproval:
                  description: The last plan that was approved.
                  type: object
                  properties:
                    planId:
                      type: string
                    time:
                      type: string
                      format: date-time
                      description: When the annotation was written, by the API server's clock.
                    object:
                      type: string
                      description: The object that had the annotation.
                    manager:
                      description: The field manager that wrote it, such as kubectl-annotate. The client chooses this name.
                      type: string
                  required:
                    - planId
                    - time
                    - object
                warnings:
                  description: Terraform's warnings in the latest plan and its apply.
                  type: array
                  items:
                    type: string
                dependsOn:
                  description: The objects whose outputs this one reads, or was last applied with.
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      namespace:
                        type: string
                      name:
                        type: string
                      grant:
                        description: The Secret by which the outputs leave their namespace, and the namespace that reads it.
                        type: object
                        properties:
                          secretName:
                            type: string
                          namespace:
                            type: string
                        required:
                          - secretName
                          - namespace
                    required:
                      - kind
                      - namespace
                      - name
                lastDriftCheck:
                  description: When the resources were last compared with the module.
                  type: string
                  format: date-time
                state:
                  type: object
                  properties:
                    secretName:
                      type: string
                    secretUid:
                      type: string
                    serial:
                      type: integer
                    resources:
                      type: integer
                    bytes:
                      description: The state's size before compression.
                      type: integer
                  required:
                    - secretName
                    - secretUid
                outputs:
                  description: The names of the outputs.
                  type: array
                  items:
                    type: string
                retryRequested:
                  description: chandler.dev/reconcile-at asks for a run that has yet to start.
                  type: boolean
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.state) || (has(self.spec.state) && has(self.spec.state.secretName) ? self.spec.state.secretName : '') == (has(oldSelf.spec.state) && has(oldSelf.spec.state.secretName) ? oldSelf.spec.state.secretName : '')"
              message: spec.state.secretName cannot change once there is a state; move the state to another object
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.state) || (has(self.spec.state) && has(self.spec.state.backend) ? self.spec.state.backend : 'Secret') == (has(oldSelf.spec.state) && has(oldSelf.spec.state.backend) ? oldSelf.spec.state.backend : 'Secret')"
              message: spec.state.backend cannot change once there is a state; move the state to another object
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: simpleresources.infra.opr8r
spec:
  group: infra.opr8r
  scope: Namespaced
  names:
    kind: SimpleResource
    plural: simpleresources
    singular: simpleresource
    shortNames:
      - simple
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Length
          type: integer
          jsonPath: .spec.length
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: RandomValue
          type: string
          jsonPath: .status.randomValue
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          description: A random string that Terraform makes, and a Secret that has it.
          type: object
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting this object does to the external resource. Default: Retain if it was adopted, otherwise the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                adopt:
                  description: The name of an existing state Secret to adopt, such as one that a deleted object retained.
                  type: string
                length:
                  description: The length of the random string.
                  type: integer
                  minimum: 1
                  maximum: 100
                prefix:
                  description: The text before the random string in the key prefixed_value.
                  type: string
                vars:
                  description: 'special, upper, lower and numeric: each is on if absent or exactly "true".'
                  type: object
                  additionalProperties:
                    type: string
                exposeValue:
                  description: Show the string in status.randomValue, where anyone who can read this object sees it.
                  type: boolean
              required:
                - length
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                origin:
                  description: Whether the external resource was created or adopted.
                  type: string
                  enum:
                    - Created
                    - Adopted
                phase:
                  description: Pending, Applying, Ready, Error or Destroying; for a TerraformModule also Planning and AwaitingApproval.
                  type: string
                message:
                  description: The message of the Ready condition.
                  type: string
                plan:
                  description: The plan that waits for approval.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The value for chandler.dev/approve.
                    run:
                      type: string
                      description: The id of the run that made the plan.
                    revision:
                      description: The commit, or the archive's digest, that was planned.
                      type: string
                    add:
                      type: integer
                    change:
                      type: integer
                    destroy:
                      type: integer
                    resources:
                      type: array
                      items:
                        type: object
                        properties:
                          address:
                            type: string
                          action:
                            type: string
                        required:
                          - address
                          - action
                      description: The first 50 changes, with the destructive ones first.
                  required:
                    - id
                    - run
                    - add
                    - change
                    - destroy
                    - resources
                run:
                  description: The latest run.
                  type: object
                  properties:
                    id:
                      type: string
                    job:
                      description: The run's Job, which is kept for an hour.
                      type: string
                    action:
                      type: string
                      description: plan (which may go on to apply), apply (an approved plan) or destroy.
                    startedAt:
                      type: string
                      format: date-time
                    finishedAt:
                      type: string
                      format: date-time
                    result:
                      description: Clean (no changes), Held (a plan waits for approval), Applied, Failed or Unknown.
                      type: string
                  required:
                    - id
                    - action
                    - startedAt
                lastApplied:
                  type: object
                  properties:
                    planId:
                      description: The plan's id, if the plan needed approval.
                      type: string
                    revision:
                      description: The commit, or the archive's digest.
                      type: string
                    time:
                      type: string
                      format: date-time
                  required:
                    - time
                lastApproval:
                  description: The last plan that was approved.
                  type: object
                  properties:
                    planId:
                      type: string
                    time:
                      type: string
                      format: date-time
                      description: When the annotation was written, by the API server's clock.
                    object:
                      type: string
                      description: The object that had the annotation.
                    manager:
                      description: The field manager that wrote it, such as kubectl-annotate. The client chooses this name.
                      type: string
                  required:
                    - planId
                    - time
                    - object
                warnings:
                  description: Terraform's warnings in the latest plan and its apply.
                  type: array
                  items:
                    type: string
                dependsOn:
                  description: The objects whose outputs this one reads, or was last applied with.
                  type: array
                  items:
                    type: object
                    properties:
                      kind:
                        type: string
                      namespace:
                        type: string
                      name:
                        type: string
                      grant:
                        description: The Secret by which the outputs leave their namespace, and the namespace that reads it.
                        type: object
                        properties:
                          secretName:
                            type: string
                          namespace:
                            type: string
                        required:
                          - secretName
                          - namespace
                    required:
                      - kind
                      - namespace
                      - name
                lastDriftCheck:
                  description: When the resources were last compared with the module.
                  type: string
                  format: date-time
                state:
                  type: object
                  properties:
                    secretName:
                      type: string
                    secretUid:
                      type: string
                    serial:
                      type: integer
                    resources:
                      type: integer
                    bytes:
                      description: The state's size before compression.
                      type: integer
                  required:
                    - secretName
                    - secretUid
                outputs:
                  description: The names of the outputs.
                  type: array
                  items:
                    type: string
                retryRequested:
                  description: chandler.dev/reconcile-at asks for a run that has yet to start.
                  type: boolean
                lastAppliedHash:
                  description: The hash of the applied spec, computed as opr8r does.
                  type: string
                randomValue:
                  description: The random string. Set only with spec.exposeValue.
                  type: string
                filePath:
                  description: The value of the key file_path in the outputs Secret.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraformtemplates.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: TerraformTemplate
    plural: terraformtemplates
    singular: terraformtemplate
    shortNames:
      - tft
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: instances
          type: integer
          jsonPath: .status.instances
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: A Terraform module that other namespaces may use, through the inputs and outputs that it declares.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                deletionPolicy:
                  description: "What deleting an instance, or its namespace, does to its resources. Default: the operator's --deletion-policy."
                  type: string
                  enum:
                    - Delete
                    - Retain
                source:
                  type: object
                  properties:
                    inline:
                      description: Files by name, such as main.tf or modules/db/main.tf.
                      type: object
                      additionalProperties:
                        type: string
                    configMapRef:
                      description: A ConfigMap whose keys are the files.
                      type: object
                      properties:
                        name:
                          type: string
                          description: The name of an object in this namespace.
                      required:
                        - name
                    git:
                      description: A git repository. Its submodules are fetched too.
                      type: object
                      properties:
                        url:
                          type: string
                          description: "The repository's URL: https, http, ssh or git."
                        ref:
                          description: "A branch, a tag or a commit id. Default: HEAD."
                          type: string
                        secretRef:
                          description: A Secret with username and password, or identity and known_hosts.
                          type: object
                          properties:
                            name:
                              type: string
                              description: The name of an object in this namespace.
                          required:
                            - name
                      required:
                        - url
                    archive:
                      description: A tar, tar.gz or zip archive.
                      type: object
                      properties:
                        url:
                          type: string
                          description: "The archive's URL: https, http, or oci://HOST/REPOSITORY:TAG."
                        secretRef:
                          description: For oci://, a Secret with username and password, or of type kubernetes.io/dockerconfigjson.
                          type: object
                          properties:
                            name:
                              type: string
                              description: The name of an object in this namespace.
                          required:
                            - name
                        plainHttp:
                          description: For oci://, reach the registry without TLS.
                          type: boolean
                        sha256:
                          description: The archive's SHA-256. Any other content is refused.
                          type: string
                      required:
                        - url
                    path:
                      description: "The module's folder in the source. Default: the source's root."
                      type: string
                  x-kubernetes-validations:
                    - rule: "[has(self.inline), has(self.configMapRef), has(self.git), has(self.archive)].exists_one(set, set)"
                      message: set exactly one of inline, configMapRef, git, archive
                vars:
                  description: Variables that the module declares, of any type. These override varsFrom.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                varsFrom:
                  description: Secrets and ConfigMaps to read variables from. A later entry overrides an earlier one.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        description: A Secret to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The Secret's name.
                          namespace:
                            description: The Secret's namespace. A Secret in another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      configMapRef:
                        description: A ConfigMap to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                      keys:
                        description: "A map from each variable to the key that has its value. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                      json:
                        description: The variables whose text is JSON, such as a list.
                        type: array
                        items:
                          type: string
                    x-kubernetes-validations:
                      - rule: "[has(self.secretRef), has(self.configMapRef)].exists_one(set, set)"
                        message: set exactly one of secretRef, configMapRef
                env:
                  description: Environment variables. These override envFrom.
                  type: object
                  additionalProperties:
                    type: string
                envFrom:
                  description: Secrets and ConfigMaps to read environment variables from, such as providers' credentials. A later entry overrides an earlier one.
                  maxItems: 100
                  type: array
                  items:
                    type: object
                    properties:
                      secretRef:
                        description: A Secret to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The Secret's name.
                          namespace:
                            description: The Secret's namespace. A Secret in another namespace needs chandler.dev/share-with.
                            type: string
                        required:
                          - name
                      configMapRef:
                        description: A ConfigMap to read.
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                      keys:
                        description: "A map from each variable to the key that has its value. Default: every key, under its own name."
                        type: object
                        additionalProperties:
                          type: string
                    x-kubernetes-validations:
                      - rule: "[has(self.secretRef), has(self.configMapRef)].exists_one(set, set)"
                        message: set exactly one of secretRef, configMapRef
                approval:
                  description: "Which plans are applied without approval: none (Manual), all (Auto), or those that only create, update, move and import (NonDestructive, the default)."
                  type: string
                  enum:
                    - Manual
                    - Auto
                    - NonDestructive
                drift:
                  type: object
                  properties:
                    interval:
                      description: "How often to plan again. Default: 1h."
                      type: string
                      maxLength: 30
                      pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                    policy:
                      description: "What to do about drift: Report it, Correct it (subject to spec.approval), or Ignore it. Default: Report."
                      type: string
                      enum:
                        - Report
                        - Correct
                        - Ignore
                outputs:
                  type: object
                  properties:
                    keys:
                      description: "A map from each key of an instance's Secret to the output that has its value. Default: none."
                      type: object
                      additionalProperties:
                        type: string
                runner:
                  type: object
                  properties:
                    image:
                      description: "The image for the Job. It must have chandler and test on PATH. Default: --terraform-image."
                      type: string
                    engine:
                      description: "The program to run. Default: --terraform-engine."
                      type: string
                      enum:
                        - tofu
                        - terraform
                    resources:
                      type: object
                      properties:
                        requests:
                          description: The runner container's resource requests.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        limits:
                          description: The runner container's resource limits. ephemeral-storage also sizes the scratch volume, which is 5Gi by default.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                    timeout:
                      description: "How long a run may take before it is interrupted. Default: 30m."
                      type: string
                      maxLength: 30
                      pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                    serviceAccountName:
                      description: The ServiceAccount to run as, for example for a workload identity. It must be listed in --terraform-service-accounts.
                      type: string
                    nodeSelector:
                      description: The labels that the pod's node must have.
                      type: object
                      additionalProperties:
                        type: string
                    tolerations:
                      description: The taints that the pod tolerates.
                      maxItems: 50
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            description: The taint's key. Empty, with Exists, matches every taint.
                            type: string
                          operator:
                            description: "Default: Equal."
                            type: string
                            enum:
                              - Equal
                              - Exists
                          value:
                            description: The taint's value.
                            type: string
                          effect:
                            description: "The taint's effect. Default: any."
                            type: string
                            enum:
                              - ""
                              - NoSchedule
                              - PreferNoSchedule
                              - NoExecute
                          tolerationSeconds:
                            description: How long to tolerate a NoExecute taint.
                            type: integer
                    labels:
                      description: Further labels for the pod.
                      type: object
                      additionalProperties:
                        type: string
                    annotations:
                      description: Further annotations for the pod.
                      type: object
                      additionalProperties:
                        type: string
                    imagePullSecrets:
                      description: Secrets with credentials for the image's registry.
                      maxItems: 20
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The name of an object in this namespace.
                        required:
                          - name
                inputs:
                  description: "A JSON Schema for each variable that an instance may set. One with no default is required, unless it has required: false."
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                delegateApproval:
                  description: Let chandler.dev/approve on an instance approve that instance's plans.
                  type: boolean
                maxInstancesPerNamespace:
                  description: "The most instances that one namespace may have. Default: no limit."
                  type: integer
                  minimum: 0
              required:
                - source
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                instances:
                  description: How many instances have a TerraformModule.
                  type: integer
                rollout:
                  type: object
                  properties:
                    revision:
                      type: string
                      description: A digest of the spec that is being rolled out, or has been.
                    succeeded:
                      type: integer
                      description: How many instances have been updated to it.
                    updating:
                      type: array
                      items:
                        type: object
                        properties:
                          module:
                            type: string
                          wasFailing:
                            description: It was failing before this change.
                            type: boolean
                          hasFailed:
                            description: It has failed with this change, and has yet to be Ready.
                            type: boolean
                        required:
                          - module
                      description: The instances whose turn it is, by the name of their TerraformModule.
                  required:
                    - revision
                    - succeeded
                    - updating
                plans:
                  description: The first 50 plans that wait for approval.
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        type: string
                        description: The value for chandler.dev/approve.
                      add:
                        type: integer
                      change:
                        type: integer
                      destroy:
                        type: integer
                      instance:
                        type: string
                      module:
                        type: string
                    required:
                      - id
                      - add
                      - change
                      - destroy
                      - instance
                      - module
              nullable: true
              default:
                observedGeneration: -1
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: terraforminstances.chandler.dev
spec:
  group: chandler.dev
  scope: Namespaced
  names:
    kind: TerraformInstance
    plural: terraforminstances
    singular: terraforminstance
    shortNames:
      - tfi
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: template
          type: string
          jsonPath: .spec.template
        - name: plan
          type: string
          jsonPath: .status.plan.id
        - name: ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
        - name: age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: One use of a TerraformTemplate, and a Secret with its outputs.
          type: object
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                suspend:
                  description: Pause reconciling, deletion included, until this is unset.
                  type: boolean
                template:
                  type: string
                  maxLength: 320
                  description: A TerraformTemplate, as NAME or NAMESPACE/NAME. One in another namespace needs chandler.dev/share-with.
                inputs:
                  description: A value for each of the template's inputs.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                secretName:
                  description: "The Secret for the outputs. Default: <name>-outputs."
                  type: string
              required:
                - template
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status is about.
                  type: integer
                conditions:
                  description: Ready is always present. The others are present only while they are true.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedDeletionPolicy:
                  description: spec.deletionPolicy as last seen, to tell its removal from its pruning.
                  type: string
                lastHandledReconcileAt:
                  description: The last value of the annotation chandler.dev/reconcile-at that was acted on.
                  type: string
                phase:
                  description: As for a TerraformModule.
                  type: string
                message:
                  description: The message of the Ready condition.
                  type: string
                module:
                  description: The name of its TerraformModule, in the template's namespace.
                  type: string
                template:
                  description: What the template takes and gives.
                  type: object
                  properties:
                    inputs:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      description: The schema of each input.
                    outputs:
                      type: array
                      items:
                        type: string
                      description: The keys of the Secret.
                    delegateApproval:
                      type: boolean
                    maxInstancesPerNamespace:
                      type: integer
                  required:
                    - inputs
                    - outputs
                outputsRevision:
                  description: A hash of the outputs that were declared when its module was last Ready.
                  type: string
                plan:
                  description: The plan that waits for approval.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The value for chandler.dev/approve.
                    add:
                      type: integer
                    change:
                      type: integer
                    destroy:
                      type: integer
                  required:
                    - id
                    - add
                    - change
                    - destroy
                lastApproval:
                  description: The last plan that was approved.
                  type: object
                  properties:
                    planId:
                      type: string
                    time:
                      type: string
                      format: date-time
                      description: When the annotation was written, by the API server's clock.
                  required:
                    - planId
                    - time
              nullable: true
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: "!has(oldSelf.status) || !has(oldSelf.status.module) || self.spec.template == oldSelf.spec.template"
              message: spec.template cannot change once the instance has a module; create another instance
