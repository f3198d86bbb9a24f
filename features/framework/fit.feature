@schedspec
Feature: What makes a node fit a pod

  Rule: Resources
    Source: Resource management https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/

    Background:
      Given a node "worker" with 4 cpu and 8Gi memory

    @id:FW-FIT-1
    Scenario: Pods can use up a node exactly, and no further
      Given pod "a" runs with 3 cpu
      And pod "b" runs with 1 cpu
      When pod "c" asks for 1m cpu
      Then pod "c" stays pending with "Insufficient cpu"

    @id:FW-FIT-2
    Scenario: Every resource that a pod asks for must fit
      When pod "p" asks for 1 cpu and 9Gi memory
      Then pod "p" stays pending with "Insufficient memory"

    @id:FW-FIT-3
    Scenario: A node takes no more pods than it allows
      Given a node "tiny" with 1 pods
      And pod "a" runs on "tiny" with nothing
      When pod "b" pinned to "tiny" asks for nothing
      Then pod "b" stays pending with "Too many pods"

    @id:FW-FIT-4
    Scenario: An init container counts as a peak, not as a sum
      Given pod "a" runs with 2 cpu:
        """
        spec:
          initContainers: [{name: setup, image: pause, resources: {requests: {cpu: 3}}}]
        """
      And pod "b" runs with 1 cpu
      When pod "c" asks for 1 cpu
      Then pod "c" stays pending with "Insufficient cpu"

    @id:FW-FIT-5
    Scenario: A sidecar counts beside the init containers that follow it
      When pod "p" asks for 1 cpu:
        """
        spec:
          initContainers:
          - {name: side, image: pause, restartPolicy: Always, resources: {requests: {cpu: 2}}}
          - {name: setup, image: pause, resources: {requests: {cpu: 3}}}
        """
      Then pod "p" stays pending with "Insufficient cpu"

    @id:FW-FIT-6
    Scenario: A pod that has finished holds nothing
      Given pod "a" runs with 4 cpu
      When pod "a" finishes
      And pod "b" asks for 4 cpu
      Then pod "b" is bound

    @id:FW-FIT-7
    Scenario: A terminating pod holds its resources until it has gone
      Given pod "a" runs with 4 cpu:
        """
        spec: {terminationGracePeriodSeconds: 300}
        """
      And pod "a" is deleted
      When pod "b" asks for 4 cpu
      Then pod "b" stays pending with "Insufficient cpu"
      When pod "a" finishes terminating
      Then pod "b" is bound

    @id:FW-FIT-8
    Scenario: Pods with no node name are counted as unscheduled
      When pods "a, b, c, d, e" each ask for 1500m cpu
      And the cluster is stable
      Then 2 pods are scheduled and 3 are not

    @id:FW-FIT-9
    Scenario: An extended resource is counted like any other
      Given a node "rich" with 2 example.com/dongle
      And pod "a" runs with 2 example.com/dongle
      When pod "b" asks for 1 example.com/dongle
      Then pod "b" stays pending with "2 Insufficient example.com/dongle"

    @id:FW-FIT-10
    Scenario: A request of zero fits even a node that is overdrawn
      Given pod "a" runs with 4 cpu
      And node "worker" is patched:
        """
        status: {allocatable: {cpu: 2}}
        """
      When pod "b" asks for 0 cpu and 1Gi memory
      Then pod "b" is bound

    @id:FW-FIT-11
    Scenario: A node takes as many pods as it allows
      Given a node "small" with 3 pods
      And pod "a" runs on "small" with nothing
      And pod "b" runs on "small" with nothing
      When pod "c" pinned to "small" asks for nothing
      Then pod "c" is bound

    @id:FW-FIT-12
    Scenario: The smallest excess counts, on an idle node and for a resource that a node does not list
      Given a node "idle" with 2 cpu
      And a node "bare"
      And node "bare" is patched:
        """
        status: {capacity: {cpu: null}, allocatable: {cpu: null}}
        """
      When pod "large" pinned to "idle" asks for 2001m cpu
      And pod "tiny" pinned to "bare" asks for 1m cpu
      Then pod "large" stays pending with "Insufficient cpu"
      And pod "tiny" stays pending with "Insufficient cpu"

  Rule: Labels and affinity
    Source: Assigning pods to nodes https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/

    Background:
      Given a node "old" labelled "disk=hdd, generation=3"
      And a node "new" labelled "disk=ssd, generation=10"
      And a node "bare"

    @id:FW-NODE-1
    Scenario: A node selector chooses the node with the label
      When pod "p" selecting nodes "disk=ssd" asks for nothing
      Then pod "p" is bound to "new"

    @id:FW-NODE-2
    Scenario: A node selector that no node meets leaves the pod pending
      When pod "p" selecting nodes "disk=tape" asks for nothing
      Then pod "p" stays pending with "didn't match Pod's node affinity/selector"

    @id:FW-NODE-3
    Scenario: Every expression of an affinity term must hold, and Gt compares numbers
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                - matchExpressions:
                  - {key: disk, operator: Exists}
                  - {key: generation, operator: Gt, values: ["4"]}
        """
      Then pod "p" is bound to "new"

    @id:FW-NODE-4
    Scenario: Affinity terms are alternatives, and NotIn accepts a node without the label
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                - matchExpressions: [{key: disk, operator: In, values: [tape]}]
                - matchExpressions: [{key: disk, operator: NotIn, values: [hdd, ssd]}]
        """
      Then pod "p" is bound to "bare"

    @id:FW-NODE-5
    Scenario: A term can rule nodes out by name
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                - matchFields:
                  - {key: metadata.name, operator: NotIn, values: [old]}
                  - {key: metadata.name, operator: NotIn, values: [bare]}
        """
      Then pod "p" is bound to "new"

    @id:FW-NODE-6
    Scenario: A term that names two nodes at once can never hold
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                - matchFields:
                  - {key: metadata.name, operator: In, values: [old]}
                  - {key: metadata.name, operator: In, values: [new]}
        """
      Then pod "p" stays pending with "pod affinity terms conflict"

  Rule: Taints
    Source: Taints and tolerations https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/

    @id:FW-TAINT-1
    Scenario: A taint admits only the pods that tolerate it
      Given a node "worker" tainted "team=vision:NoSchedule"
      When pod "a" tolerating "team=speech" asks for nothing
      Then pod "a" stays pending with "untolerated taint"
      When pod "b" tolerating "team=vision" asks for nothing
      Then pod "b" is bound

    @id:FW-TAINT-2
    Scenario: PreferNoSchedule does not keep a pod out
      Given a node "worker" tainted "old:PreferNoSchedule"
      When pod "p" asks for nothing
      Then pod "p" is bound

    @id:FW-TAINT-3
    Scenario: A cordoned node takes only the pods that tolerate that
      Given a node "worker" cordoned
      When pod "a" asks for nothing
      Then pod "a" stays pending with "were unschedulable"
      When pod "b" tolerating "node.kubernetes.io/unschedulable:NoSchedule" asks for nothing
      Then pod "b" is bound

  Rule: Host ports
    Source: Scheduling plugins https://kubernetes.io/docs/reference/scheduling/config/#scheduling-plugins

    Background:
      Given a node "worker"
      And pod "a" with host port 8080 runs with nothing

    @id:FW-PORT-1
    Scenario: A host port is given out once on a node
      When pod "b" with host port 8080 asks for nothing
      Then pod "b" stays pending with "didn't have free ports"

    @id:FW-PORT-2
    Scenario: Another number or protocol is another port
      When pod "b" asks for nothing:
        """
        spec:
          containers:
          - name: main
            image: pause
            ports: [{containerPort: 80, hostPort: 8080, protocol: UDP}, {containerPort: 81, hostPort: 8081}]
        """
      Then pod "b" is bound

  Rule: Scheduling gates
    Source: Pod scheduling readiness https://kubernetes.io/docs/concepts/scheduling-eviction/pod-scheduling-readiness/

    @id:FW-GATE-1
    Scenario: A pod is held until its last gate is removed
      Given a node "worker"
      And pod "p" asks for nothing:
        """
        spec: {schedulingGates: [{name: example.com/quota}, {name: example.com/review}]}
        """
      When pod "p" is patched:
        """
        spec: {schedulingGates: [{name: example.com/quota}]}
        """
      Then pod "p" is held
      When pod "p" is patched:
        """
        spec: {schedulingGates: null}
        """
      Then pod "p" is bound
