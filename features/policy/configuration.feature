@schedspec @exclusive @needs:scheduler-config
Feature: A KubeSchedulerConfiguration
  Source: Scheduler configuration https://kubernetes.io/docs/reference/scheduling/config/

  Rule: The scoring strategy decides whether pods are packed or spread
    Source: Resource bin packing https://kubernetes.io/docs/concepts/scheduling-eviction/resource-bin-packing/

    @id:FW-CONFIG-1 @needs:dra
    Scenario Outline: Packing small jobs keeps a whole node's GPUs free for a large one
      Given the scheduler is configured:
        """
        profiles:
        - pluginConfig:
          - {name: NodeResourcesFit, args: {scoringStrategy: {type: <strategy>}}}
        """
      And a device class "gpu"
      And a node "a"
      And a node "b"
      And node "a" has 2 devices
      And node "b" has 2 devices
      And a claim template "one" for 1 "gpu" device
      And a claim template "two" for 2 "gpu" devices
      And pod "first" runs with 2 cpu and 16Gi memory and a claim from "one"
      And pod "second" runs with 2 cpu and 16Gi memory and a claim from "one"
      When pod "large" asks for a claim from "two"
      Then pod "large" <outcome>

      Examples:
        | name   | strategy       | outcome       |
        | packed | MostAllocated  | is bound      |
        | spread | LeastAllocated | stays pending |

    @id:FW-CONFIG-2
    Scenario: A shape can favour a node that is half full
      Given the scheduler is configured:
        """
        profiles:
        - pluginConfig:
          - name: NodeResourcesFit
            args:
              scoringStrategy:
                type: RequestedToCapacityRatio
                resources: [{name: example.com/fpga}]
                requestedToCapacityRatio:
                  shape: [{utilization: 0, score: 0}, {utilization: 50, score: 10}, {utilization: 100, score: 0}]
        """
      And a node "empty" with 8 example.com/fpga
      And a node "half" with 8 example.com/fpga
      And a node "full" with 8 example.com/fpga
      And pod "some" runs on "half" with 3 example.com/fpga
      And pod "most" runs on "full" with 6 example.com/fpga
      When pod "p" asks for 1 example.com/fpga
      Then pod "p" is bound to "half"

    @id:FW-CONFIG-3 @needs:extended-resources @since:1.36
    Scenario: The score sees the DRA devices behind an extended resource
      Given the scheduler is configured:
        """
        profiles:
        - pluginConfig:
          - name: NodeResourcesFit
            args: {scoringStrategy: {type: MostAllocated, resources: [{name: example.com/gpu}]}}
        """
      And a device class "gpu":
        """
        spec: {extendedResourceName: example.com/gpu}
        """
      And a node "large"
      And a node "small"
      And node "large" has 8 devices
      And node "small" has 2 devices
      And pod "tenant" runs on "small" with nothing
      When pod "p" asks for 1 example.com/gpu
      Then pod "p" is bound to "small"

  Rule: Plugins can be turned off, weighted and given arguments

    @id:FW-CONFIG-4
    Scenario: Without its Filter, a taint keeps no pod away
      Given the scheduler is configured:
        """
        profiles: [{plugins: {multiPoint: {disabled: [{name: TaintToleration}]}}}]
        """
      And a node "a" tainted "gpu:NoSchedule"
      When pod "p" asks for 1 cpu
      Then pod "p" is bound to "a"

    @id:FW-CONFIG-5
    Scenario: Without DefaultPreemption, priority evicts nobody
      Given the scheduler is configured:
        """
        profiles: [{plugins: {postFilter: {disabled: [{name: DefaultPreemption}]}}}]
        """
      And a node "a" with 2 cpu
      And pod "low" runs with 2 cpu
      When pod "high" with priority 10 asks for 2 cpu
      Then pod "high" stays pending with "Insufficient cpu"
      And pod "low" is untouched

    @id:FW-CONFIG-6
    Scenario: A weight lets free room outweigh a preferred node
      Given the scheduler is configured:
        """
        profiles: [{plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 10}]}}}]
        """
      And a node "preferred" labelled "tier=gold"
      And a node "empty"
      And pod "tenant" runs on "preferred" with 4 cpu and 32Gi memory
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            nodeAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 100, preference: {matchExpressions: [{key: tier, operator: Exists}]}}
        """
      Then pod "p" is bound to "empty"

    @id:FW-CONFIG-7
    Scenario: A profile's added affinity holds for a pod that states none
      Given the scheduler is configured:
        """
        profiles:
        - pluginConfig:
          - name: NodeAffinity
            args:
              addedAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms: [{matchExpressions: [{key: pool, operator: NotIn, values: [system]}]}]
        """
      And a node "a" labelled "pool=system"
      When pod "p" asks for 1 cpu
      Then pod "p" stays pending with "didn't match scheduler-enforced node affinity"

    @id:FW-CONFIG-8
    Scenario: An ignored group of resources need not be on the node
      Given the scheduler is configured:
        """
        profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {ignoredResourceGroups: [example.com]}}]}]
        """
      And a node "a"
      When pod "ignored" asks for 1 example.com/licence
      And pod "checked" asks for 1 example.org/licence
      Then pod "ignored" is bound to "a"
      And pod "checked" stays pending with "Insufficient example.org/licence"

    @id:FW-CONFIG-9
    Scenario: A default constraint holds only for the pods of a Service
      Given the scheduler is configured:
        """
        profiles:
        - pluginConfig:
          - name: PodTopologySpread
            args:
              defaultingType: List
              defaultConstraints: [{topologyKey: zone, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]
        """
      And these objects:
        """
        {kind: Service, metadata: {name: web}, spec: {clusterIP: None, selector: {app: web}}}
        """
      And a node "roomy" labelled "zone=east"
      And a node "tiny" with 1 cpu labelled "zone=west"
      And pod "web-0" labelled "app=web" runs on "roomy" with 2 cpu
      And pod "batch-0" labelled "app=batch" runs on "roomy" with 2 cpu
      When pod "web-1" labelled "app=web" asks for 2 cpu
      And pod "batch-1" labelled "app=batch" asks for 2 cpu
      Then pod "web-1" stays pending with "didn't match pod topology spread constraints"
      And pod "batch-1" is bound to "roomy"

  Rule: Arguments change what a score looks at
    Source: Plugin arguments https://kubernetes.io/docs/reference/config-api/kube-scheduler-config.v1/

    @id:FW-CONFIG-10
    Scenario: The balance of three resources counts the third
      Given the scheduler is configured:
        """
        profiles:
        - plugins: {score: {disabled: [{name: NodeResourcesFit}]}}
          pluginConfig:
          - name: NodeResourcesBalancedAllocation
            args: {resources: [{name: cpu, weight: 1}, {name: memory, weight: 1}, {name: example.com/fpga, weight: 1}]}
        """
      And a node "few" with 8 cpu and 8Gi memory and 1 example.com/fpga
      And a node "many" with 8 cpu and 8Gi memory and 100 example.com/fpga
      And a node "matching" with 8 cpu and 8Gi memory and 2 example.com/fpga
      And a node "near" with 8 cpu and 8Gi memory and 3 example.com/fpga
      When pod "p" asks for 4 cpu and 4Gi memory and 1 example.com/fpga
      Then pod "p" is bound to "matching"

    @id:FW-CONFIG-11
    Scenario: A shape is level before its first point and after its last
      Given the scheduler is configured:
        """
        profiles:
        - plugins: {score: {disabled: [{name: NodeResourcesBalancedAllocation}]}}
          pluginConfig:
          - name: NodeResourcesFit
            args:
              scoringStrategy:
                type: RequestedToCapacityRatio
                resources: [{name: cpu}, {name: memory}]
                requestedToCapacityRatio:
                  shape: [{utilization: 20, score: 9}, {utilization: 40, score: 0}, {utilization: 60, score: 8}]
        """
      And a node "between" with 4 cpu and 4Gi memory
      And a node "full" with 1 cpu and 1Gi memory
      And a node "vast" with 100 cpu and 100Gi memory
      When pod "first" asks for 1 cpu and 1Gi memory
      Then pod "first" is bound to "vast"
      When node "vast" becomes cordoned
      And pod "second" asks for 1 cpu and 1Gi memory
      Then pod "second" is bound to "full"
      When a node "zero-for-cpu" with 5 cpu and 100Gi memory is added
      And pod "third" asks for 2 cpu and 1Gi memory
      Then pod "third" is bound to "zero-for-cpu"

    @id:FW-CONFIG-12
    Scenario: Other pods' preferences can be ignored, for a pod that states none
      Given the scheduler is configured:
        """
        profiles:
        - pluginConfig:
          - {name: InterPodAffinity, args: {ignorePreferredTermsOfExistingPods: true}}
        """
      And a node "busy" with 8 cpu
      And a node "idle" with 8 cpu
      And pod "host" runs on "busy" with 2 cpu:
        """
        spec:
          affinity:
            podAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 100, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: guest}}}}
        """
      When pod "guest" labelled "app=guest" asks for 1 cpu
      Then pod "guest" is bound to "idle"

    @id:FW-CONFIG-13
    Scenario: A resource that the pod would fill counts as full in the balance
      Given the scheduler is configured:
        """
        profiles:
        - plugins: {score: {disabled: [{name: NodeResourcesFit}]}}
        """
      And a node "both-full" with 2 cpu and 2Gi memory
      And a node "cpu-full" with 2 cpu and 200Gi memory
      And a node "near" with 4 cpu and 5Gi memory
      When pod "first" asks for 2 cpu and 2Gi memory
      Then pod "first" is bound to "both-full"
      When pod "second" asks for 2 cpu and 2Gi memory
      Then pod "second" is bound to "near"
