@schedspec
Feature: Each bound of a LimitRange, and what a pod's classes must agree with

  Background:
    Given a namespace "default"
    And a node "a" with 8 cpu

  Rule: A bound holds for each container, for the whole pod, or for a volume claim
    Source: Limit ranges https://kubernetes.io/docs/concepts/policy/limit-range/

    @id:FW-ADMIT-9
    Scenario Outline: A pod is refused just past a bound, and let in at it
      Given these objects:
        """
        {kind: LimitRange, metadata: {name: limits}, spec: {limits: [{type: <type>, <bound>}]}}
        """
      Then the API server refuses this with "<words>":
        """
        kind: Pod
        metadata: {name: past}
        spec:
          containers:
          - {name: one, image: app, resources: {<past>}}
          - {name: two, image: app, resources: {<past>}}
        """
      When pod "at" asks for nothing:
        """
        spec:
          containers:
          - {name: one, image: app, resources: {<at>}}
          - {name: two, image: app, resources: {<at>}}
        """
      Then pod "at" is bound

      Examples:
        | name           | type      | bound                          | past                                      | at                                    | words                                                         |
        | container-min  | Container | min: {cpu: 1}                  | requests: {cpu: 999m}                     | requests: {cpu: 1}                    | minimum cpu usage per Container is 1, but request is 999m     |
        | pod-min        | Pod       | min: {cpu: 2}                  | requests: {cpu: 999m}                     | requests: {cpu: 1}                    | minimum cpu usage per Pod is 2, but request is 1998m          |
        | pod-no-request | Pod       | min: {cpu: 2}                  | requests: {memory: 1Gi}                   | limits: {cpu: 1}                      | minimum cpu usage per Pod is 2.  No request is specified      |
        | pod-max        | Pod       | max: {cpu: 2}                  | limits: {cpu: 1001m}                      | limits: {cpu: 1}                      | maximum cpu usage per Pod is 2, but limit is 2002m            |
        | pod-no-limit   | Pod       | max: {cpu: 2}                  | requests: {cpu: 1}                        | limits: {cpu: 500m}                   | maximum cpu usage per Pod is 2.  No limit is specified        |
        | ratio          | Container | maxLimitRequestRatio: {cpu: 2} | requests: {cpu: 1}, limits: {cpu: 2001m}  | requests: {cpu: 1}, limits: {cpu: 2}  | ratio per Container is 2, but provided ratio is 2.001000      |
        | pod-ratio      | Pod       | maxLimitRequestRatio: {cpu: 3} | requests: {cpu: 500m}, limits: {cpu: 2}   | requests: {cpu: 1}, limits: {cpu: 3}  | ratio per Pod is 3, but provided ratio is 4.000000            |
        | ratio-no-limit | Container | maxLimitRequestRatio: {cpu: 2} | requests: {cpu: 1}                        | limits: {cpu: 1}                      | ratio per Container is 2, but no limit is specified           |
        | ratio-nothing  | Container | maxLimitRequestRatio: {cpu: 2} | requests: {memory: 1Gi}                   | limits: {cpu: 1}                      | is 2, but no request is specified or request is 0             |

    @id:FW-ADMIT-14
    Scenario: Several broken bounds are named together
      Given these objects:
        """
        {kind: LimitRange, metadata: {name: limits}, spec: {limits: [{type: Pod, min: {cpu: 2}, max: {memory: 1Gi}}]}}
        """
      Then the API server refuses this with "but request is 1, maximum memory usage per Pod is 1Gi":
        """
        kind: Pod
        metadata: {name: p}
        spec: {containers: [{name: main, image: app, resources: {limits: {cpu: 1, memory: 2Gi}}}]}
        """

    @id:FW-ADMIT-10 @needs:volumes
    Scenario Outline: A volume claim's size has bounds of its own
      Given these objects:
        """
        kind: LimitRange
        metadata: {name: disks}
        spec: {limits: [{type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 2Gi}}]}
        """
      And a storage class "standard"
      Then the API server refuses this with "<words>":
        """
        kind: PersistentVolumeClaim
        metadata: {name: past}
        spec: {storageClassName: standard, accessModes: [ReadWriteOnce], resources: {requests: {storage: <past>}}}
        """
      When a volume claim "at" for "<at>" in class "standard" is added
      And pod "p" asks for volume claim "at"
      Then pod "p" is bound

      Examples:
        | past  | at  | words                                                                    |
        | 512Mi | 1Gi | minimum storage usage per PersistentVolumeClaim is 1Gi, but request is 5 |
        | 3Gi   | 2Gi | maximum storage usage per PersistentVolumeClaim is 2Gi, but request is 3 |

  Rule: A pod's priority comes from its PriorityClass
    Source: Pod priority https://kubernetes.io/docs/concepts/scheduling-eviction/pod-priority-preemption/#pod-priority

    Background:
      Given these objects:
        """
        {kind: PriorityClass, metadata: {name: patient}, value: 1000, preemptionPolicy: Never}
        """

    @id:FW-ADMIT-11
    Scenario Outline: A pod cannot name a missing class, or contradict its class
      Then the API server refuses this with "is forbidden":
        """
        {kind: Pod, metadata: {name: wrong}, spec: {<fields>, containers: [{name: main, image: app}]}}
        """
      When pod "right" asks for nothing:
        """
        spec: {priorityClassName: patient, priority: 1000}
        """
      Then pod "right" has:
        """
        spec: {priority: 1000, preemptionPolicy: Never}
        """

      Examples:
        | name     | fields                                                             |
        | missing  | priorityClassName: unknown                                         |
        | priority | priorityClassName: patient, priority: 1001                         |
        | no-class | priority: 1                                                        |
        | policy   | priorityClassName: patient, preemptionPolicy: PreemptLowerPriority |

  Rule: A pod's overhead comes from its RuntimeClass
    Source: Pod overhead https://kubernetes.io/docs/concepts/scheduling-eviction/pod-overhead/

    Background:
      Given these objects:
        """
        {kind: RuntimeClass, metadata: {name: kata}, handler: kata, overhead: {podFixed: {cpu: "2"}}}
        ---
        {kind: RuntimeClass, metadata: {name: runc}, handler: runc}
        """

    @id:FW-ADMIT-12
    Scenario Outline: A pod cannot name a missing class, or state another overhead
      Then the API server refuses this with "<words>":
        """
        {kind: Pod, metadata: {name: wrong}, spec: {<fields>, containers: [{name: main, image: app}]}}
        """
      When pod "right" asks for nothing:
        """
        spec: {runtimeClassName: kata, overhead: {cpu: 2000m}}
        """
      Then pod "right" is bound

      Examples:
        | name    | fields                                       | words                                         |
        | missing | runtimeClassName: unknown                    | not found                                     |
        | smaller | runtimeClassName: kata, overhead: {cpu: "1"} | doesn't match RuntimeClass's defined Overhead |
        | larger  | runtimeClassName: kata, overhead: {cpu: "3"} | doesn't match RuntimeClass's defined Overhead |
        | none    | runtimeClassName: runc, overhead: {cpu: "1"} | without corresponding RuntimeClass            |
