@schedspec
Feature: What admission does to a new pod

  Background:
    Given a namespace "default"
    And a node "a" with 4 cpu labelled "runtime=runc"

  Rule: A LimitRange fills in amounts and bounds them
    Source: Limit ranges https://kubernetes.io/docs/concepts/policy/limit-range/

    Background:
      Given these objects:
        """
        kind: LimitRange
        metadata: {name: limits}
        spec:
          limits:
          - {type: Container, default: {cpu: "3"}, max: {cpu: "4"}}
        """

    @id:FW-ADMIT-1
    Scenario: A default limit serves as the request too
      Given pod "first" runs with nothing
      When pod "second" asks for nothing
      Then pod "second" stays pending with "Insufficient cpu"

    @id:FW-ADMIT-2
    Scenario Outline: A pod out of range is refused
      Then the API server refuses this with "<words>":
        """
        kind: Pod
        metadata: {name: p}
        spec: {containers: [{name: main, image: app, resources: {<resources>}}]}
        """

      Examples:
        | name              | resources              | words                                                |
        | above-max         | limits: {cpu: "6"}     | maximum cpu usage per Container is 4, but limit is 6 |
        | above-the-default | requests: {cpu: 3500m} | must be less than or equal to cpu limit              |

  Rule: A ResourceQuota counts what a namespace asks for
    Source: Resource quotas https://kubernetes.io/docs/concepts/policy/resource-quotas/

    @id:FW-ADMIT-3
    Scenario: A pending pod counts, and a smaller pod is still let in
      Given these objects:
        """
        {kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: "8"}}}
        """
      When pod "stuck" asks for 6 cpu
      Then the API server refuses this with "requested: requests.cpu=3, used: requests.cpu=6, limited: requests.cpu=8":
        """
        kind: Pod
        metadata: {name: large}
        spec: {containers: [{name: main, image: app, resources: {requests: {cpu: "3"}}}]}
        """
      When pod "small" asks for 2 cpu
      Then pod "small" is bound

    @id:FW-ADMIT-4
    Scenario: Under a quota on cpu, each container must state its own
      Given these objects:
        """
        {kind: ResourceQuota, metadata: {name: team}, spec: {hard: {requests.cpu: "8"}}}
        """
      Then the API server refuses this with "must specify requests.cpu for: main":
        """
        {kind: Pod, metadata: {name: p}, spec: {containers: [{name: main, image: app}]}}
        """

    @id:FW-ADMIT-5
    Scenario: A scope leaves other pods alone
      Given these objects:
        """
        {kind: ResourceQuota, metadata: {name: idlers}, spec: {hard: {pods: "0"}, scopes: [BestEffort]}}
        """
      When pod "sized" asks for 1 cpu
      Then pod "sized" is bound
      And the API server refuses this with "exceeded quota: idlers":
        """
        {kind: Pod, metadata: {name: idle}, spec: {containers: [{name: main, image: app}]}}
        """

    @id:FW-ADMIT-6 @needs:dra @exclusive
    Scenario: A quota on a device class holds a pod back until another has gone
      Given a device class "gpu"
      And node "a" has 4 devices
      And a claim template "pair" for 2 "gpu" devices
      And these objects:
        """
        kind: ResourceQuota
        metadata: {name: gpus}
        spec: {hard: {gpu.deviceclass.resource.k8s.io/devices: "3"}}
        """
      And pod "first" runs with a claim from "pair"
      When pod "second" asks for a claim from "pair"
      Then pod "second" gets the event "FailedResourceClaimCreation"
      When pod "first" is deleted
      Then pod "second" is bound

  Rule: A pod tolerates a lost node for five minutes, unless it says otherwise
    Source: Taint based evictions https://kubernetes.io/docs/concepts/scheduling-eviction/taint-and-toleration/#taint-based-evictions

    @id:FW-ADMIT-13
    Scenario Outline: Only the tolerations that the pod lacks are added
      When pod "p" asks for nothing:
        """
        spec: {tolerations: [<own>]}
        """
      Then pod "p" has:
        """
        spec: {tolerations: [<own>, <added>]}
        """

      Examples:
        | name         | own                                                                       | added                                                                                                                          |
        | one          | {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute}  | {key: node.kubernetes.io/unreachable, effect: NoExecute, tolerationSeconds: 300}                                               |
        | other-effect | {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule} | {key: node.kubernetes.io/not-ready, tolerationSeconds: 300}, {key: node.kubernetes.io/unreachable, tolerationSeconds: 300}     |

  Rule: A RuntimeClass adds overhead, a node selector and tolerations
    Source: Runtime class https://kubernetes.io/docs/concepts/containers/runtime-class/

    Background:
      Given a node "sandboxed" with 4 cpu labelled "runtime=kata" tainted "runtime=kata:NoSchedule"
      And these objects:
        """
        kind: RuntimeClass
        metadata: {name: kata}
        handler: kata
        overhead: {podFixed: {cpu: "2"}}
        scheduling:
          nodeSelector: {runtime: kata}
          tolerations: [{key: runtime, operator: Exists}]
        """

    @id:FW-ADMIT-7
    Scenario Outline: The pod goes to the class's nodes, if it fits there with the overhead
      When pod "p" asks for <cpu> cpu:
        """
        spec: {runtimeClassName: kata}
        """
      Then pod "p" <outcome>

      Examples:
        | name      | cpu | outcome                               |
        | fits      | 2   | is bound to "sandboxed"               |
        | too-large | 3   | stays pending with "Insufficient cpu" |

    @id:FW-ADMIT-8
    Scenario: A pod that selects other nodes is refused
      Then the API server refuses this with "conflict: runtimeClass.scheduling.nodeSelector[runtime] = kata":
        """
        kind: Pod
        metadata: {name: p}
        spec: {runtimeClassName: kata, nodeSelector: {runtime: runc}, containers: [{name: main, image: app}]}
        """
