@schedspec @needs:koordinator
Feature: Placing a reservation, and what it keeps from others
  Source: the design of resource reservation, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/docs/proposals/scheduling/20220609-resource-reservation.md

  Rule: A reservation is scheduled like a pod

    @id:RSV-LIFE-1
    Scenario: A placed reservation reports its node and its size, and is ready
      Given a node "worker"
      When a reservation "slot" of 1500m cpu and 2Gi memory for pods labelled "app=web" is added
      Then reservation "slot" has:
        """
        status:
          phase: Available
          nodeName: worker
          allocatable: {cpu: 1500m, memory: 2Gi}
          allocated: null
          currentOwners: null
          conditions:
            - {type: Scheduled, status: "True", reason: Scheduled}
            - {type: Ready, status: "True", reason: Available}
        """

    @id:RSV-LIFE-2
    Scenario: A reservation that fits nowhere says why
      Given a node "worker" with 4 cpu
      When a reservation "slot" of 5 cpu for pods labelled "app=web" is added
      Then reservation "slot" stays pending with "Insufficient cpu"
      And reservation "slot" has:
        """
        status:
          phase: Pending
          nodeName: null
          conditions:
            - {type: Scheduled, status: "False", reason: Unschedulable}
        """

    @id:RSV-LIFE-3
    Scenario: A pending reservation holds nothing and serves no one
      Given a node "worker" with 4 cpu
      When a reservation "slot" of 5 cpu for pods labelled "app=web" is added
      Then reservation "slot" stays pending
      When pod "a" labelled "app=web" asks for 4 cpu
      Then pod "a" is bound without a reservation

    @id:RSV-LIFE-4 @exclusive
    Scenario: A pending reservation is placed when a pod makes room
      Given a node "worker" with 4 cpu
      And pod "old" runs with 3 cpu
      When a reservation "slot" of 2 cpu for pods labelled "app=web" is added
      Then reservation "slot" stays pending with "Insufficient cpu"
      When pod "old" is deleted
      Then reservation "slot" becomes Available on "worker"

    @id:RSV-LIFE-5
    Scenario: The template's node affinity decides where it goes
      Given a node "roomy" with 64 cpu labelled "disk=hdd"
      And a node "fast" with 4 cpu labelled "disk=ssd"
      When a reservation "slot" of 2 cpu for pods labelled "app=web" is added:
        """
        spec:
          template:
            spec:
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms:
                      - matchExpressions: [{key: disk, operator: In, values: [ssd]}]
        """
      Then reservation "slot" becomes Available on "fast"

    @id:RSV-LIFE-6
    Scenario: The template's nodeName decides where it goes
      Given a node "roomy" with 64 cpu
      And a node "named" with 4 cpu
      When a reservation "slot" of 2 cpu for pods labelled "app=web" is added:
        """
        spec: {template: {spec: {nodeName: named}}}
        """
      Then reservation "slot" becomes Available on "named"

    @id:RSV-LIFE-7
    Scenario: A reservation that names a node must still fit it
      Given a node "roomy" with 64 cpu
      And a node "named" with 4 cpu
      When a reservation "slot" of 5 cpu for pods labelled "app=web" is added:
        """
        spec: {template: {spec: {nodeName: named}}}
        """
      Then reservation "slot" stays pending with "Insufficient cpu"
      And reservation "slot" stays pending with "didn't match the nodeName specified by reservation"

    @id:RSV-LIFE-8
    Scenario: A node's taint keeps a reservation off
      Given a node "worker" tainted "broken:NoSchedule"
      When a reservation "slot" of 1 cpu for pods labelled "app=web" is added
      Then reservation "slot" stays pending with "untolerated taint"

    @id:RSV-LIFE-9
    Scenario: A reservation for another scheduler is left alone
      Given a node "worker"
      When a reservation "slot" of 1 cpu for pods labelled "app=web" is added:
        """
        spec: {template: {spec: {schedulerName: default-scheduler}}}
        """
      And an available reservation "later" of 1 cpu for pods labelled "app=db" is added
      Then reservation "slot" is held

    @id:RSV-LIFE-10
    Scenario: A reservation is as large as the most that its template needs at once
      Given a node "worker"
      When a reservation "slot" of 1 cpu and 2Gi memory for pods labelled "app=web" is added:
        """
        spec:
          template:
            spec:
              initContainers:
                - {name: setup, image: setup, resources: {requests: {cpu: "3", memory: 1Gi}}}
        """
      Then reservation "slot" has:
        """
        status: {allocatable: {cpu: "3", memory: 2Gi}}
        """

    @id:RSV-DETAIL-1
    Scenario: A limit in the template, unlike one in a pod, implies no request
      Source: how the reserve pod is made, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/util/reservation/reservation.go

      Given a node "worker" with 4 cpu
      And an available reservation "slot" of 1Gi memory for pods labelled "app=web":
        """
        spec:
          template:
            spec:
              containers:
                - {name: main, image: main, resources: {requests: {memory: 1Gi}, limits: {cpu: "4"}}}
        """
      When pod "stranger" asks for 4 cpu
      Then pod "stranger" is bound to "worker"

    @id:RSV-DETAIL-2 @exclusive
    Scenario: A pending reservation is tried again when its template shrinks
      Source: the handlers of Reservation events,
      https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/frameworkext/eventhandlers/reservation_handler.go

      Given a node "worker" with 4 cpu
      When a reservation "slot" of 5 cpu for pods labelled "app=web" is added
      Then reservation "slot" stays pending
      When reservation "slot" is patched:
        """
        spec: {template: {spec: {containers: [{name: main, image: main, resources: {requests: {cpu: "4"}}}]}}}
        """
      Then reservation "slot" becomes Available

    @id:RSV-DETAIL-17
    Scenario: A placed reservation keeps its size when its template changes
      Given a node "worker" with 8 cpu
      And an available reusable Restricted reservation "pool" of 4 cpu for pods labelled "app=web":
        """
        spec: {template: {spec: {schedulerName: koord-scheduler}}}
        """
      When reservation "pool" is patched:
        """
        spec: {template: {spec: {containers: [{name: main, image: main, resources: {requests: {cpu: "1"}}}]}}}
        """
      And pod "stranger" asks for 5 cpu
      Then pod "stranger" stays pending with "Insufficient cpu"
      When pod "owner" labelled "app=web" requiring a reservation asks for 4 cpu
      Then pod "owner" is bound using reservation "pool"

    @id:RSV-DETAIL-18
    Scenario: A second refusal changes the message, and not the time since which the reservation is unscheduled
      Given a node "worker" with 4 cpu
      When a reservation "slot" of 5 cpu for pods labelled "app=web" is added
      Then reservation "slot" stays pending with "Insufficient cpu"
      When reservation "slot" is patched:
        """
        status:
          conditions:
            - {type: Scheduled, status: "False", reason: Unschedulable, lastTransitionTime: "2020-01-01T00:00:00Z"}
        """
      And reservation "slot" is patched:
        """
        spec: {template: {spec: {containers: [{name: main, image: main, resources: {requests: {memory: 1Ti}}}]}}}
        """
      Then reservation "slot" is rejected with "Insufficient memory"
      And reservation "slot" has:
        """
        status: {conditions: [{type: Scheduled, lastTransitionTime: "2020-01-01T00:00:00Z"}]}
        """

    @id:RSV-LIFE-11
    Scenario: A reservation that is deleted while pending is not placed later
      Given a node "worker" with 4 cpu
      And pod "old" runs with 3 cpu
      When a reservation "slot" of 2 cpu for pods labelled "app=web" is added
      Then reservation "slot" stays pending
      When reservation "slot" is deleted
      And pod "old" is deleted
      And pod "stranger" asks for 4 cpu
      Then pod "stranger" is bound to "worker"

    @id:RSV-DETAIL-15 @exclusive
    Scenario Outline: In the queue a reservation outranks every pod, unless it has a priority of its own
      Source: how the reserve pod is made, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/util/reservation/reservation.go

      Given a node "worker" with 4 cpu
      And pod "old" with priority 2000 runs with 4 cpu
      When pod "rival" with priority 1000 asks for 4 cpu
      And a reservation "slot" of 4 cpu for pods labelled "app=web" is added:
        """
        <priority>
        """
      And 3 seconds pass
      And pod "old" is deleted
      Then <outcome>

      Examples:
        | name     | priority                                           | outcome                              |
        | none     | metadata: {labels: {}}                             | reservation "slot" becomes Available |
        | template | spec: {template: {spec: {priority: 5}}}            | pod "rival" is bound                 |
        | label    | metadata: {labels: {koordinator.sh/priority: "5"}} | pod "rival" is bound                 |

  Rule: What is reserved is closed to strangers

    Background:
      Given a node "worker" with 8 cpu and 3 pods and 1000 example.com/widget

    @id:RSV-HOLD-1
    Scenario Outline: Reserving all of a resource keeps strangers out
      Given an available reservation "slot" of <all> <resource> for pods labelled "app=web"
      When pod "stranger" asks for 1 <resource>
      Then pod "stranger" stays pending with "Insufficient <resource>"

      Examples:
        | resource           | all  |
        | cpu                | 8    |
        | memory             | 64Gi |
        | example.com/widget | 1000 |

    @id:RSV-HOLD-2
    Scenario: A stranger may use exactly what is not reserved
      Given an available reservation "slot" of 5 cpu for pods labelled "app=web"
      When pod "large" asks for 3001m cpu
      Then pod "large" stays pending with "Insufficient cpu"
      When pod "exact" asks for 3 cpu and 64Gi memory
      Then pod "exact" is bound without a reservation

    @id:RSV-HOLD-3
    Scenario: An owner gets in where a stranger cannot
      Given an available reservation "slot" of 8 cpu for pods labelled "app=web"
      When pod "owner" labelled "app=web" asks for 8 cpu
      Then pod "owner" is bound to "worker" using reservation "slot"

    @id:RSV-HOLD-4
    Scenario: One reservation keeps another out, even for the same owners
      Given an available reservation "first" of 5 cpu for any pod
      When a reservation "second" of 4 cpu for any pod is added
      Then reservation "second" stays pending with "Insufficient cpu"

    @id:RSV-HOLD-5
    Scenario: Deleting a reservation frees its capacity
      Given an available reservation "slot" of 8 cpu for pods labelled "app=web"
      When reservation "slot" is deleted
      And pod "stranger" asks for 8 cpu
      Then pod "stranger" is bound without a reservation

    @id:RSV-HOLD-6
    Scenario: Deleting a reservation leaves its owners running and counted
      Given an available reusable reservation "slot" of 8 cpu for pods labelled "app=web"
      And pod "owner" labelled "app=web" runs with 5 cpu
      When reservation "slot" is deleted
      And pod "stranger" asks for 4 cpu
      Then pod "stranger" stays pending with "Insufficient cpu"
      And pod "owner" is bound using reservation "slot"

    @id:RSV-HOLD-7
    Scenario: A reservation takes one of the node's pod slots, which its owner may have
      Given an available reservation "slot" of 1 cpu for pods labelled "app=web"
      And pod "one" runs with 1 cpu
      And pod "two" runs with 1 cpu
      When pod "three" asks for 1 cpu
      Then pod "three" stays pending with "Too many pods"
      When pod "owner" labelled "app=web" asks for 1 cpu
      Then pod "owner" is bound using reservation "slot"

  Rule: The end of a reservation disturbs nothing else

    Background:
      Given a node "worker" with 8 cpu

    @id:RSV-SAFETY-5 @exclusive
    Scenario: The scheduler lives through reservations that end while other pods are being refused
      Source: docs/faults/koordinator-crash.md, and Koordinator issue 3127,
      https://github.com/koordinator-sh/koordinator/issues/3127

      Given an available allocate-once reservation "r1" of 2 cpu for pod "a"
      And an available allocate-once reservation "r2" of 2 cpu for pod "f"
      And an available allocate-once reservation "r3" of 2 cpu for pod "k"
      And an available allocate-once reservation "r4" of 2 cpu for pod "p"
      When pods "a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t" each ask for 2 cpu
      Then reservation "r4" becomes Succeeded
      And 4 pods are scheduled and 16 are not
