@schedspec @needs:koordinator
Feature: Reservations that are placed over running pods
  Source: preAllocation in the Reservation plugin, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/pkg/scheduler/plugins/reservation/plugin.go

  Background:
    Given a node "worker" with 8 cpu

  @id:RSV-PREALLOC-1
  Scenario: A running pod becomes an owner, and the reservation needs only the difference
    Given pod "a" labelled "app=web" runs with 6 cpu
    When a reusable Restricted pre-allocating reservation "pool" of 8 cpu for pods labelled "app=web" is added
    Then reservation "pool" becomes Available on "worker"
    And reservation "pool" is used by "a" for 6 cpu
    And pod "a" is bound using reservation "pool"

  @id:RSV-PREALLOC-2
  Scenario: An allocateOnce reservation is used up by the pod that it takes in
    Given pod "a" labelled "app=web" runs with 6 cpu
    When an allocate-once Restricted pre-allocating reservation "slot" of 6 cpu for pods labelled "app=web" is added
    Then reservation "slot" becomes Succeeded

  @id:RSV-PREALLOC-3
  Scenario: preAllocation needs the Restricted policy
    When an Aligned pre-allocating reservation "slot" of 1 cpu for pods labelled "app=web" is added
    Then reservation "slot" stays pending with "pre allocation is unsupported"

  @id:RSV-PREALLOC-4
  Scenario: With no pod to take in, it is an ordinary reservation
    Given pod "stranger" runs with 2 cpu
    When a reusable Restricted pre-allocating reservation "pool" of 4 cpu for pods labelled "app=web" is added
    Then reservation "pool" becomes Available
    And pod "stranger" is untouched

  @id:RSV-PREALLOC-5
  Scenario: It may insist on a pod to take in
    When a Restricted pre-allocating reservation "slot" of 4 cpu for pods labelled "app=web" with labels "scheduling.koordinator.sh/pre-allocation-required=true" is added
    Then reservation "slot" stays pending with "no pod match reservation with pre allocation required"

  @id:RSV-PREALLOC-6
  Scenario: A pod that is larger than the reservation is not taken in
    Given pod "a" labelled "app=web" runs with 5 cpu
    When a Restricted pre-allocating reservation "slot" of 4 cpu for pods labelled "app=web" is added
    Then reservation "slot" stays pending with "Insufficient cpu by node"

  @id:RSV-PREALLOC-7
  Scenario: A pod that already has a reservation is not taken in
    Given an available reusable Restricted reservation "first" of 2 cpu for pods labelled "app=web"
    And pod "a" labelled "app=web" runs with 2 cpu
    When an available reusable Restricted pre-allocating reservation "second" of 2 cpu for pods labelled "app=web" is added
    Then pod "a" is untouched

  @id:RSV-PREALLOC-8
  Scenario: Of several pods, the one that fills it best is taken in
    Given pod "small" labelled "app=web" runs with 1 cpu
    And pod "large" labelled "app=web" runs with 3 cpu
    When a reusable Restricted pre-allocating reservation "pool" of 4 cpu for pods labelled "app=web" is added
    Then reservation "pool" is used by "large"

  @id:RSV-PREALLOC-9
  Scenario: It takes in only one pod, even where two would make it fit
    Given pod "a" labelled "app=web" runs with 4 cpu
    And pod "b" labelled "app=web" runs with 3 cpu
    When a reusable Restricted pre-allocating reservation "pool" of 7 cpu for pods labelled "app=web" is added
    Then reservation "pool" stays pending with "Insufficient cpu by node"

  @id:RSV-PREALLOC-10
  Scenario: With enableMultiple it takes in as many pods as it needs
    Given pod "a" labelled "app=web" runs with 4 cpu
    And pod "b" labelled "app=web" runs with 2 cpu
    And pod "c" labelled "app=web" runs with 1 cpu
    When a reusable Restricted pre-allocating reservation "pool" of 7 cpu for pods labelled "app=web" is added:
      """
      spec: {preAllocationPolicy: {enableMultiple: true}}
      """
    Then reservation "pool" is used by "a, b" for 6 cpu

  @id:RSV-PREALLOC-11
  Scenario: It goes to the node with a pod to take in, rather than to an emptier one
    Given a node "roomy" with 64 cpu
    And pod "a" labelled "app=web" runs on "worker" with 2 cpu
    When a reusable Restricted pre-allocating reservation "pool" of 4 cpu for pods labelled "app=web" is added
    Then reservation "pool" becomes Available on "worker"

  @id:RSV-PREALLOC-12
  Scenario: It takes over the card of the pod that it takes in
    Given node "worker" has 2 gpu cards
    And pod "a" labelled "app=ml" runs with 50 koordinator.sh/gpu
    When a reusable Restricted pre-allocating reservation "pool" of 100 koordinator.sh/gpu for pods labelled "app=ml" is added
    Then reservation "pool" is used by "a"
    And pod "a" is on the cards of reservation "pool"

  @id:RSV-PREALLOC-13
  Scenario: A pod that would not have chosen the reservation is not taken in
    Given pod "a" labelled "app=web" runs with 2 cpu:
      """
      metadata:
        annotations: {scheduling.koordinator.sh/exact-match-reservation: '{"resourceNames": ["cpu"]}'}
      """
    And pod "b" labelled "app=web" runs with 1Gi memory
    When an available reusable Restricted pre-allocating reservation "pool" of 4 cpu for pods labelled "app=web" is added
    Then pod "a" is untouched
    And pod "b" is untouched

  @id:RSV-PREALLOC-14
  Scenario: One that insists is refused if its only candidate is too large
    Given pod "a" labelled "app=web" runs with 3 cpu
    When a Restricted pre-allocating reservation "slot" of 2 cpu for pods labelled "app=web" with labels "scheduling.koordinator.sh/pre-allocation-required=true" is added
    Then reservation "slot" stays pending with "Reservation(s) Insufficient cpu"

  @id:RSV-PREALLOC-15
  Scenario: The pods that it takes in must fit it together
    Given pod "a" labelled "app=web" runs with 4 cpu
    And pod "b" labelled "app=web" runs with 3 cpu
    When a reusable Restricted pre-allocating reservation "pool" of 6 cpu for pods labelled "app=web" is added:
      """
      spec: {preAllocationPolicy: {enableMultiple: true}}
      """
    Then reservation "pool" stays pending with "Insufficient cpu by node"

  @id:RSV-PREALLOC-18
  Scenario: A pod that no longer fits is passed over for a smaller one
    Given pod "a" labelled "app=web" runs with 3 cpu
    And pod "b" labelled "app=web" runs with 2500m cpu
    And pod "c" labelled "app=web" runs with 2 cpu
    When a reusable Restricted pre-allocating reservation "pool" of 5 cpu for pods labelled "app=web" is added:
      """
      spec: {preAllocationPolicy: {enableMultiple: true}}
      """
    Then reservation "pool" is used by "a, c" for 5 cpu

  @id:RSV-PREALLOC-19
  Scenario: A pod whose affinity cannot be read is not taken in
    Given pod "a" labelled "app=web" runs with 2 cpu
    And pod "a" is patched:
      """
      metadata: {annotations: {scheduling.koordinator.sh/reservation-affinity: garbled}}
      """
    When an available reusable Restricted pre-allocating reservation "pool" of 4 cpu for pods labelled "app=web" is added
    Then pod "a" is bound without a reservation
    And reservation "pool" is used by no pod
