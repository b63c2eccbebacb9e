# Written by "make generate". Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: nopoperators.operators.nefeli.eu
spec:
  group: operators.nefeli.eu
  scope: Namespaced
  names:
    kind: NopOperator
    plural: nopoperators
    singular: nopoperator
    shortNames:
      - nop
    categories:
      - chandler
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: channels
          type: string
          jsonPath: .status.channels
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
          description: Other operators, each installed and upgraded from a release channel.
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
                operators:
                  maxItems: 200
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The channel's name, as used in the status and in dependsOn.
                      version:
                        description: The version of the release at url, or of the chart. Semver decides whether a change of version needs approval.
                        type: string
                      url:
                        description: A tar.gz, tar, zip, YAML or JSON file over HTTP or HTTPS, or an oci:// artifact, whose tag is by default the version.
                        type: string
                      chart:
                        description: A Helm chart, in place of url.
                        type: object
                        properties:
                          repository:
                            type: string
                            description: A Helm repository's http or https URL, or oci://HOST/PATH.
                          name:
                            description: The chart's name. With oci://, it may instead be the end of repository.
                            type: string
                          range:
                            description: The versions to follow, such as ~1.2.0, in place of version.
                            type: string
                          interval:
                            description: "How often to look for a new version, and for an OCI tag that moved. Default: 10m."
                            type: string
                            pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                          digest:
                            description: With oci:// and version, the sha256:… digest to pull, wherever the tag points.
                            type: string
                        required:
                          - repository
                      releaseName:
                        description: "The name of a chart's release. Default: the entry's name."
                        type: string
                      values:
                        description: A chart's values. These override valuesFrom.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                      valuesFrom:
                        description: Secrets and ConfigMaps with values. A later one overrides an earlier one.
                        maxItems: 20
                        type: array
                        items:
                          type: object
                          properties:
                            secretRef:
                              description: A Secret. Its values are masked wherever they show.
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: Its name, in this namespace.
                              required:
                                - name
                            configMapRef:
                              description: A ConfigMap.
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: Its name, in this namespace.
                              required:
                                - name
                            key:
                              description: "The key that has the values as YAML. Default: values.yaml."
                              type: string
                            targetPath:
                              description: Use the key's text as this one value, such as auth.password. A dot within a name is written \.
                              type: string
                            optional:
                              description: Go on if the object or the key is missing.
                              type: boolean
                          x-kubernetes-validations:
                            - rule: has(self.secretRef) != has(self.configMapRef)
                              message: set exactly one of secretRef, configMapRef
                      patches:
                        description: Changes to the objects, as in kustomize.
                        type: array
                        items:
                          type: object
                          properties:
                            patch:
                              type: string
                              description: A strategic merge patch or a JSON patch, as YAML or JSON.
                            target:
                              description: "The objects to patch. Default: the one that a strategic merge patch names."
                              type: object
                              properties:
                                group:
                                  description: A regular expression for the API group.
                                  type: string
                                version:
                                  description: A regular expression for the API version.
                                  type: string
                                kind:
                                  description: A regular expression for the kind.
                                  type: string
                                name:
                                  description: A regular expression for the name.
                                  type: string
                                namespace:
                                  description: A regular expression for the namespace that the manifest gives.
                                  type: string
                                labelSelector:
                                  description: A selector for the labels.
                                  type: string
                                annotationSelector:
                                  description: A selector for the annotations.
                                  type: string
                          required:
                            - patch
                      images:
                        description: Images to replace, as in kustomize.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: The image to replace, without its tag.
                            newName:
                              description: The name to use in its place.
                              type: string
                            newTag:
                              description: The tag to use.
                              type: string
                            digest:
                              description: The digest to use, in place of the tag.
                              type: string
                          required:
                            - name
                      verify:
                        description: Accept an oci:// source only if one of these keys has signed it.
                        type: object
                        properties:
                          publicKey:
                            description: Cosign public keys, as PEM.
                            type: string
                          secretRef:
                            description: A Secret whose keys *.pub are cosign public keys.
                            type: object
                            properties:
                              name:
                                type: string
                                description: Its name, in this namespace.
                            required:
                              - name
                      plainHttp:
                        description: Reach an oci:// registry without TLS.
                        type: boolean
                      noHooks:
                        description: Run none of the release's Helm hooks.
                        type: boolean
                      helmStorageNamespace:
                        description: "Where the records of the Helm release to adopt are. Default: the entry's namespace."
                        type: string
                      index:
                        description: Follow an index of versions, in place of url and version.
                        type: object
                        properties:
                          url:
                            type: string
                            description: The URL of the list of versions, or an oci:// repository, whose tags are the list.
                          range:
                            type: string
                            description: The versions to follow, such as ~1.2.0 or >=1.2 <3.
                          interval:
                            description: "How often to read the index. Default: 10m."
                            type: string
                            pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                        required:
                          - url
                          - range
                      replicas:
                        description: The replica count for every Deployment that no autoscaler manages.
                        type: integer
                      sha256:
                        description: The SHA-256 that the download must have, in hex.
                        type: string
                      path:
                        description: "The folder or file in the archive to read. Default: all of it."
                        type: string
                      namespace:
                        description: "The namespace for objects that name none. Default: the NopOperator's."
                        type: string
                      credentialsSecretName:
                        description: A Secret in this namespace with "token", "username" and "password", or ".dockerconfigjson".
                        type: string
                      caBundle:
                        description: PEM certificates to trust for downloads, in addition to the system's.
                        type: string
                      caSecretName:
                        description: A Secret in this namespace whose key "ca.crt" has PEM certificates to trust.
                        type: string
                      dependsOn:
                        description: Entries that must be healthy before this one installs or upgrades.
                        type: array
                        items:
                          type: string
                      approvedVersion:
                        description: A version that may be installed although the change to it is breaking.
                        type: string
                      healthTimeout:
                        description: "How long a release may take to become healthy. Default: 10m."
                        type: string
                        pattern: ^(0+[hms])*0*[1-9][0-9]{0,5}[hms]([0-9]{1,6}[hms])*$
                      rollback:
                        description: "Return to the last healthy release after healthTimeout. Default: true."
                        type: boolean
                      prune:
                        description: Which objects are deleted once the release no longer has them. Safe, the default, keeps CRDs, Namespaces, PersistentVolumeClaims and PersistentVolumes.
                        type: string
                        enum:
                          - Safe
                          - All
                          - None
                      recreate:
                        description: Delete and recreate an object if an immutable field has to change.
                        type: boolean
                      ignoreDifferences:
                        description: Fields that others may change. They are set again only when a release changes them.
                        type: array
                        items:
                          type: object
                          properties:
                            group:
                              description: "Only objects of this API group. Default: any."
                              type: string
                            kind:
                              description: "Only objects of this kind. Default: any."
                              type: string
                            namespace:
                              description: "Only objects in this namespace. Default: any."
                              type: string
                            name:
                              description: "Only objects of this name. Default: any."
                              type: string
                            jsonPointers:
                              type: array
                              items:
                                type: string
                                pattern: ^\/
                              description: Fields of the manifest, such as /spec/replicas. * matches any key or index.
                          required:
                            - jsonPointers
                      adopt:
                        description: Adopt objects that exist already, unless another channel owns them, and a chart's Helm release.
                        type: boolean
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "has(self.chart) || (has(self.index) ? !has(self.url) && !has(self.version) && !has(self.sha256) : has(self.url) && has(self.version))"
                        message: give url and version, or else index with no url, version or sha256, or else chart
                      - rule: "!has(self.chart) || !has(self.url) && !has(self.index) && has(self.version) != has(self.chart.range)"
                        message: with chart, give either version or chart.range, and no url or index
                  description: The channels. Each is synced independently.
                serviceAccountName:
                  default: nop-operator
                  description: "The ServiceAccount in this namespace that is impersonated to apply releases. Default: nop-operator."
                  type: string
                deletionPolicy:
                  description: What deleting this object, or an entry, does to what it installed. Unset, it deletes what it created (unless the operator's settings say Retain) and retains what it adopted.
                  type: string
                  enum:
                    - Delete
                    - Retain
              required:
                - operators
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
                operators:
                  description: The status of each entry.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      occurrence:
                        description: Numbers the further entries with the same name, starting at 2.
                        type: integer
                      ready:
                        type: boolean
                      state:
                        type: string
                        enum:
                          - Ready
                          - Waiting
                          - Failing
                          - Stalled
                      reason:
                        type: string
                      message:
                        type: string
                      version:
                        description: The last version that was healthy.
                        type: string
                      warnings:
                        description: Problems with the release that did not stop it from being applied.
                        type: array
                        items:
                          type: string
                      missingRights:
                        description: The RBAC permissions that the ServiceAccount lacks.
                        type: array
                        items:
                          type: string
                      awaitingApproval:
                        description: The id that chandler approve takes.
                        type: string
                      history:
                        description: The last ten releases, newest first.
                        type: array
                        items:
                          type: object
                          properties:
                            version:
                              type: string
                            digest:
                              type: string
                              description: A hash of the release's objects, however they were packed.
                            chart:
                              description: A hash of the chart's files, if the release is a chart.
                              type: string
                            unpatched:
                              description: The digest of a release that is no chart, before its patches and images.
                              type: string
                            ociDigest:
                              description: The digest of the OCI manifest that it was pulled by.
                              type: string
                            outcome:
                              type: string
                              enum:
                                - Healthy
                                - Failed
                                - Superseded
                                - RolledBackTo
                            time:
                              type: string
                          required:
                            - version
                            - digest
                            - outcome
                            - time
                      published:
                        description: The release that the entry names, before it is rendered or patched. Unset if it needs neither.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          source:
                            type: string
                            description: A hash of the URL, path and checksum that it was downloaded with.
                          retry:
                            description: The value of chandler.dev/reconcile-at at the time of the download.
                            type: string
                        required:
                          - version
                          - digest
                          - source
                      offered:
                        description: The release that the entry names.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          source:
                            type: string
                            description: A hash of the URL, path and checksum that it was downloaded with.
                          retry:
                            description: The value of chandler.dev/reconcile-at at the time of the download.
                            type: string
                        required:
                          - version
                          - digest
                          - source
                      movedTo:
                        description: The digest that the release's OCI tag has now, if that is not ociDigest.
                        type: string
                      hooks:
                        description: How far the Helm hooks of an attempt or an uninstall are.
                        type: object
                        properties:
                          id:
                            type: string
                            description: Marks the objects that this run of the hooks has created.
                          operation:
                            type: string
                            enum:
                              - install
                              - upgrade
                              - rollback
                              - delete
                          finishesInstall:
                            description: An upgrade that ends with the post-install hooks, since they have not succeeded yet.
                            type: boolean
                          phase:
                            type: string
                            enum:
                              - pre
                              - apply
                              - post
                              - done
                          done:
                            type: integer
                            description: How many hooks of this phase have succeeded.
                          doneBeforeRetry:
                            description: Jobs and Pods among so many are not run again.
                            type: integer
                          isBetweenHooks:
                            description: A hook has just succeeded.
                            type: boolean
                          running:
                            description: The hook that is awaited.
                            type: object
                            properties:
                              name:
                                type: string
                              uid:
                                type: string
                              since:
                                type: string
                            required:
                              - name
                              - uid
                              - since
                          failure:
                            type: object
                            properties:
                              cause:
                                type: string
                              retry:
                                type: string
                              isCleanedUp:
                                type: boolean
                            required:
                              - cause
                        required:
                          - id
                          - operation
                          - phase
                          - done
                      helmRelease:
                        description: The Helm release that the channel adopted.
                        type: object
                        properties:
                          name:
                            type: string
                          namespace:
                            type: string
                            description: Where Helm's records are.
                          revision:
                            type: integer
                            description: Helm's newest revision at the time.
                          isTakenOver:
                            description: Helm no longer sees its records.
                            type: boolean
                        required:
                          - name
                          - namespace
                          - revision
                      isTakeOver:
                        description: The offered chart was found running, so it is rendered as an upgrade.
                        type: boolean
                      attempt:
                        description: The release that is being applied, until it is healthy.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          namespace:
                            type: string
                          replicas:
                            type: integer
                          since:
                            type: string
                            description: When healthTimeout started to count.
                          isApplied:
                            type: boolean
                          isRollback:
                            type: boolean
                          isUpgrade:
                            type: boolean
                        required:
                          - version
                          - digest
                          - namespace
                          - since
                      installed:
                        description: The last release that was healthy.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          namespace:
                            type: string
                          replicas:
                            type: integer
                        required:
                          - version
                          - digest
                          - namespace
                      failed:
                        description: The release that was rolled back. It is not retried automatically.
                        type: object
                        properties:
                          version:
                            type: string
                          digest:
                            type: string
                            description: A hash of the release's objects, however they were packed.
                          chart:
                            description: A hash of the chart's files, if the release is a chart.
                            type: string
                          unpatched:
                            description: The digest of a release that is no chart, before its patches and images.
                            type: string
                          ociDigest:
                            description: The digest of the OCI manifest that it was pulled by.
                            type: string
                          namespace:
                            type: string
                          replicas:
                            type: integer
                          retry:
                            type: string
                          cause:
                            type: string
                          isHookFailure:
                            type: boolean
                        required:
                          - version
                          - digest
                          - namespace
                          - cause
                      inventory:
                        description: Every object that the channel may have created or adopted.
                        type: array
                        items:
                          type: object
                          properties:
                            apiVersion:
                              type: string
                            kind:
                              type: string
                            namespace:
                              type: string
                            name:
                              type: string
                            origin:
                              description: Unset if the channel created the object. Borrowed marks an existing Namespace, which is neither changed nor deleted. Helm marks an object of an adopted Helm release.
                              type: string
                              enum:
                                - Adopted
                                - Borrowed
                                - Helm
                            revision:
                              description: A hash of the revision that was last applied to the object.
                              type: string
                            fields:
                              description: A hash of the fields that the channel managed after that apply.
                              type: string
                            ignored:
                              description: A hash of the ignoreDifferences pointers at that apply.
                              type: string
                            hasFailed:
                              description: The object is a Job that had failed when it was last seen.
                              type: boolean
                          required:
                            - apiVersion
                            - kind
                            - name
                      wanted:
                        description: Objects of the entry's release that another channel owns.
                        type: array
                        items:
                          type: string
                      ignoredReplicas:
                        description: The value of replicas at the take-over from nop-operator. It has no effect until it is changed.
                        type: integer
                      dependsOn:
                        description: Copied from the entry, for use after the entry has been removed.
                        type: array
                        items:
                          type: string
                      prune:
                        description: Copied from the entry, for use after the entry has been removed.
                        type: string
                        enum:
                          - Safe
                          - All
                          - None
                      noHooks:
                        description: Copied from the entry, for use after the entry has been removed.
                        type: boolean
                      edit:
                        description: When the entry was last changed.
                        type: object
                        properties:
                          generation:
                            type: integer
                          time:
                            type: string
                        required:
                          - generation
                          - time
                      unprunedSince:
                        description: The generation of the first edit whose dropped objects are still to be pruned.
                        type: integer
                      observed:
                        description: A hash of the entry that this status describes.
                        type: string
                    required:
                      - name
                      - ready
                      - state
                      - reason
                      - message
                isOrphaning:
                  description: The NopOperator was deleted with --cascade=orphan.
                  type: boolean
                channels:
                  description: How many channels are ready, such as 2/3.
                  type: string
              nullable: true
              default:
                observedGeneration: -1
