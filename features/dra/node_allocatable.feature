@schedspec @needs:node-allocatable @since:1.37 @words:kube-scheduler
Feature: Devices that take node resources
  Source: KEP-5517 https://kep.k8s.io/5517

  Background:
    Given a node "worker" with 8 cpu declaring "DRANodeAllocatableResources"
    And a device class "gpu" for driver "gpu.example.com"
    And a claim "c" for 1 "gpu" device

  Rule: A mapped device is a part of the node's cpu

    Background:
      Given node "worker" has devices:
        | allocatable cpu                    |
        | {mapping: {deviceMultiplier: "6"}} |

    @id:DRA-NODERES-1
    Scenario: The pod's status records what its devices take
      When pod "p" asks for 2 cpu and claim "c"
      Then pod "p" is bound
      And pod "p" has:
        """
        status: {nodeAllocatableResourceClaimStatuses: [{resourceClaimName: c, mapping: [{name: cpu, quantity: "6"}]}]}
        """

    @id:DRA-NODERES-2
    Scenario: The pod's own request and its devices must fit together
      When pod "p" asks for 2001m cpu and claim "c"
      Then pod "p" stays pending with "Insufficient cpu"

    @id:DRA-NODERES-3
    Scenario: A later pod cannot have what the devices took
      Given pod "a" runs with claim "c"
      When pod "b" asks for 3 cpu
      Then pod "b" stays pending with "Insufficient cpu"

    @id:DRA-NODERES-4
    Scenario: Two pods cannot share the claim
      Given pod "a" runs with claim "c"
      When pod "b" asks for claim "c"
      Then pod "b" stays pending with "cannot be shared across pods"

    @id:DRA-NODERES-5
    Scenario: Preemption makes room for what the devices take
      Given pod "low" runs with 4 cpu
      When pod "high" with priority 10 asks for claim "c"
      Then pod "low" is preempted
      And pod "high" is bound

    @id:DRA-NODERES-6
    Scenario: A pod-level request must cover the devices
      When pod "p" asks for claim "c":
        """
        spec: {resources: {requests: {cpu: "5"}}}
        """
      Then pod "p" stays pending with "pod level request for cpu is insufficient"

    @id:DRA-NODERES-7
    Scenario: A pod-level request that covers the devices counts once
      Given pod "a" runs with claim "c":
        """
        spec: {resources: {requests: {cpu: "7"}}}
        """
      When pod "b" asks for 1 cpu
      Then pod "b" is bound

    @id:DRA-NODERES-8
    Scenario: A pod that waits for cpu for its devices is woken when another pod leaves
      Given pod "a" runs with 4 cpu
      And pod "b" asks for claim "c"
      Then pod "b" stays pending with "Insufficient cpu"
      When pod "a" is deleted
      Then pod "b" is bound

    @id:DRA-NODERES-9 @needs:extended-resources
    Scenario: An extended resource can be backed by such a device
      Source: kubernetes#141467 https://github.com/kubernetes/kubernetes/issues/141467

      When pod "p" asks for 1 deviceclass.resource.kubernetes.io/gpu
      Then pod "p" is bound

    @id:DRA-NODERES-15 @needs:api-faults
    Scenario: After a failed Bind, the node's cpu is free again
      Given binding a pod fails
      When pod "p" asks for claim "c"
      Then pod "p" is rejected with "fault injected"
      When pod "p" is deleted
      And the fault is lifted
      And pod "plain" asks for 8 cpu
      Then pod "plain" is bound

    @id:DRA-NODERES-16
    Scenario Outline: A pod-level limit must cover each container's limit with its devices
      When pod "p" asks for claim "c":
        """
        spec:
          resources: {requests: {cpu: "7"}, limits: {cpu: "7"}}
          resourceClaims: [{name: gpu, resourceClaimName: c}]
          containers:
            - {name: user, image: pause, resources: {requests: {cpu: 100m}, limits: {cpu: <user>}, claims: [{name: gpu}]}}
            - {name: other, image: pause, resources: {requests: {cpu: 100m}, limits: {cpu: "7"}}}
        """
      Then pod "p" <outcome>

      Examples:
        | user  | outcome                                                      |
        | 1000m | is bound                                                     |
        | 1001m | stays pending with "pod level limit for cpu is insufficient" |

    @id:DRA-NODERES-17
    Scenario: A pod-level request that just covers the devices is enough
      When pod "p" asks for claim "c":
        """
        spec: {resources: {requests: {cpu: "6"}}}
        """
      Then pod "p" is bound

  Rule: Amounts follow the share, the pods and the containers

    @id:DRA-NODERES-10 @needs:consumable-capacity
    Scenario: A share takes its consumed capacity times the multiplier
      Given node "worker" has devices:
        | shareable | capacity cores | allocatable cpu                                          |
        | yes       | 16             | {mapping: {capacityKey: cores, capacityMultiplier: "2"}} |
      And a claim template "pair" for 1 "gpu" device with capacity "cores=2"
      When pods "a, b, c" each ask for a claim from "pair"
      Then 2 pods are scheduled and 1 is not

    @id:DRA-NODERES-11
    Scenario: Overhead is charged to each pod that shares the claim
      Given node "worker" has devices:
        | allocatable cpu           |
        | {overhead: {perPod: "3"}} |
      And pod "a" runs with claim "c"
      And pod "b" runs with claim "c"
      When pod "third" asks for claim "c"
      Then pod "third" stays pending with "Insufficient cpu"

    @id:DRA-NODERES-12
    Scenario: Overhead is charged for each container that uses the claim
      Given node "worker" has devices:
        | allocatable cpu                              |
        | {overhead: {perPod: "1", perContainer: "3"}} |
      And pod "a" runs with claim "c":
        """
        spec:
          resourceClaims: [{name: gpu, resourceClaimName: c}]
          containers:
            - {name: one, image: pause, resources: {claims: [{name: gpu}]}}
            - {name: two, image: pause, resources: {claims: [{name: gpu}]}}
            - {name: three, image: pause}
        """
      When pod "b" asks for 1 cpu
      Then pod "b" is bound
      When pod "more" asks for 1m cpu
      Then pod "more" stays pending with "Insufficient cpu"

    @id:DRA-NODERES-13
    Scenario: A node that does not declare the feature cannot publish such a device
      Given a node "old"
      Then the API server refuses this with "is forbidden":
        """
        apiVersion: resource.k8s.io/v1
        kind: ResourceSlice
        metadata: {name: s}
        spec:
          driver: gpu.example.com
          nodeName: old
          pool: {name: old, generation: 1, resourceSliceCount: 1}
          devices: [{name: d0, nodeAllocatableResources: {cpu: {overhead: {perPod: "1"}}}}]
        """

    @id:DRA-NODERES-18
    Scenario Outline: A device for several nodes needs the feature on each, and a named node must exist
      Given a node "old" labelled "pool=old"
      And node "worker" becomes labelled "pool=new"
      And nodes labelled "pool=new" share devices:
        | allocatable cpu           |
        | {overhead: {perPod: "1"}} |
      Then the API server refuses this with "<words>":
        """
        apiVersion: resource.k8s.io/v1
        kind: ResourceSlice
        metadata: {name: s}
        spec:
          driver: gpu.example.com
          <reach>
          pool: {name: other, generation: 1, resourceSliceCount: 1}
          devices: [{name: plain}, {name: d0, nodeAllocatableResources: {cpu: {overhead: {perPod: "1"}}}}]
        """

      Examples:
        | name     | reach                                                                                               | words            |
        | selected | nodeSelector: {nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: In, values: [old]}]}]} | does not support |
        | missing  | nodeName: nowhere                                                                                   | not found        |

    @id:DRA-NODERES-19
    Scenario: A mapping from capacity needs a device that records what is consumed
      Given node "worker" has devices:
        | capacity cores | allocatable cpu                                          |
        | 2              | {mapping: {capacityKey: cores, capacityMultiplier: "2"}} |
      When pod "p" asks for claim "c"
      Then pod "p" stays pending with "filter plugin"

  Rule: Only a pool's newest generation counts

    @id:DRA-NODERES-14
    Scenario: What a device takes is read from its pool's newest generation
      Source: docs/faults/node-allocatable-old-generation.md

      Given a node "updated" with 4 cpu declaring "DRANodeAllocatableResources"
      And node "updated" has 1 device in slice "first"
      And node "updated" has 1 device in slice "second"
      And node "updated" has 1 device in slice "third"
      And node "updated" has devices at generation 2:
        | name | allocatable cpu                    |
        | d0   | {mapping: {deviceMultiplier: "6"}} |
      When pod "p" pinned to "updated" asks for claim "c"
      Then pod "p" stays pending
