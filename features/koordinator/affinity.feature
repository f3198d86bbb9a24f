@schedspec @needs:koordinator
Feature: Pods that choose their reservation
  Source: ReservationAffinity and its neighbours in the API, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/extension/reservation.go

  Background:
    Given a node "worker" with 8 cpu labelled "zone=east"

  Rule: A pod with a reservation affinity must use a reservation that meets it

    @id:RSV-AFFINITY-1
    Scenario: A selector picks a reservation by its labels, over a tighter fit
      Given an available reservation "silver" of 1 cpu for pods labelled "app=web" with labels "tier=silver"
      And an available reservation "gold" of 4 cpu for pods labelled "app=web" with labels "tier=gold"
      When pod "a" labelled "app=web" requiring a reservation labelled "tier=gold" asks for 1 cpu
      Then pod "a" is bound using reservation "gold"

    @id:RSV-AFFINITY-2
    Scenario: With no match the pod does not fall back to the node
      Given an available reservation "silver" of 1 cpu for pods labelled "app=web" with labels "tier=silver"
      When pod "a" labelled "app=web" requiring a reservation labelled "tier=gold" asks for 1 cpu
      Then pod "a" stays pending with "no reservations match reservation affinity"
      And pod "a" stays pending with "1 Reservation(s) didn't match affinity rules"
      And pod "a" stays pending with "1 Reservation(s) matched owner total"

    @id:RSV-AFFINITY-3
    Scenario: Selector terms are alternatives, each made of expressions
      Given an available reservation "silver" of 1 cpu for pods labelled "app=web" with labels "tier=silver"
      And an available reservation "gold" of 4 cpu for pods labelled "app=web" with labels "tier=gold"
      When pod "a" labelled "app=web" asks for 1 cpu:
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/reservation-affinity: >
              {"requiredDuringSchedulingIgnoredDuringExecution": {"reservationSelectorTerms": [
                {"matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]},
                {"matchExpressions": [{"key": "tier", "operator": "In", "values": ["gold"]}]}]}}
        """
      Then pod "a" is bound using reservation "gold"

    @id:RSV-AFFINITY-4
    Scenario: An affinity does not make a stranger an owner
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web"
      When pod "stranger" requiring reservation "slot" asks for 1 cpu
      Then pod "stranger" stays pending with "0 Reservation(s) matched owner total"

    @id:RSV-AFFINITY-6
    Scenario: A name picks one reservation, over a tighter fit
      Given an available reservation "tight" of 1 cpu for pods labelled "app=web"
      And an available reservation "loose" of 4 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" requiring reservation "loose" asks for 1 cpu
      Then pod "a" is bound using reservation "loose"

    @id:RSV-AFFINITY-7
    Scenario: A pod that names a reservation is told the amounts that keep it out
      Given an available reusable Restricted reservation "small" of 2 cpu and 1Ki memory for pods labelled "app=web"
      And pod "first" labelled "app=web" runs with 500m cpu
      And an available reusable Restricted reservation "large" of 4 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" requiring reservation "small" asks for 3 cpu and 2Ki memory
      Then pod "a" stays pending with "Insufficient cpu, requested: 3000, used: 500, capacity: 2000"
      And pod "a" stays pending with "Insufficient memory, requested: 2048, used: 0, capacity: 1024"
      And pod "a" stays pending with "1 Reservation(s) exactly matches the requested reservation name"
      And pod "a" stays pending with "1 Reservation(s) didn't match the requested reservation name"

    @id:RSV-AFFINITY-5
    Scenario: A pod is told when its reservation's node is what keeps it out
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web"
      And node "worker" becomes cordoned
      When pod "a" labelled "app=web" requiring a reservation asks for 1 cpu
      Then pod "a" stays pending with "1 Reservation(s) for node reason that node(s) were unschedulable"

    @id:RSV-DETAIL-7
    Scenario: A selector sees the labels of the reservation's node
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" requiring a reservation labelled "zone=east" asks for 1 cpu
      Then pod "a" is bound using reservation "slot"

    @id:RSV-DETAIL-8
    Scenario: A reservation's own label hides its node's
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web" with labels "zone=west"
      When pod "a" labelled "app=web" requiring a reservation labelled "zone=east" asks for 1 cpu
      Then pod "a" stays pending with "didn't match affinity rules"

    @id:RSV-DETAIL-9
    Scenario: A pod with a garbled affinity is not placed
      When pod "a" asks for 1 cpu:
        """
        metadata: {annotations: {scheduling.koordinator.sh/reservation-affinity: "gold"}}
        """
      Then pod "a" is rejected with "invalid"

    @id:RSV-AFFINITY-8
    Scenario Outline: The amounts that keep a pod out are given for an extended resource too
      Given a node "rig" with 4 <resource>
      And an available reusable Restricted reservation "slot" of 3 <resource> for pods labelled "app=web"
      And pod "first" labelled "app=web" runs with 2 <resource>
      When pod "a" labelled "app=web" requiring reservation "slot" asks for 2 <resource>
      Then pod "a" stays pending with "Insufficient <resource>, requested: 2, used: 2, capacity: 3"

      Examples:
        | name   | resource              |
        | acme   | acme.example/dongle   |
        | vendor | vendor.example/dongle |

    @id:RSV-AFFINITY-9
    Scenario: A pod that names a reservation is told how many owners it takes
      Given an available reusable Restricted reservation "slot" of 4 cpu and 2 pods for pods labelled "app=web"
      And pod "first" labelled "app=web" runs with 1 cpu
      And pod "second" labelled "app=web" runs with 1 cpu
      When pod "a" labelled "app=web" requiring reservation "slot" asks for 1 cpu
      Then pod "a" stays pending with "Too many pods, requested: 1, used: 2, capacity: 2"

  Rule: A reservation can turn owners away
    Source: unschedulable and taints in the API, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/scheduling/v1alpha1/reservation_types.go

    @id:RSV-TAINT-1
    Scenario: An unschedulable reservation keeps its capacity, even from its owners
      Given an available reservation "slot" of 8 cpu for pods labelled "app=web", cordoned
      When pod "a" labelled "app=web" asks for 1 cpu
      Then pod "a" stays pending with "Insufficient cpu"
      And pod "a" stays pending with "1 Reservation(s) is unschedulable"

    @id:RSV-TAINT-3
    Scenario: An affinity may tolerate an unschedulable reservation
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web", cordoned
      When pod "a" labelled "app=web" requiring a reservation despite "node.kubernetes.io/unschedulable:NoSchedule" asks for 1 cpu
      Then pod "a" is bound using reservation "slot"

    @id:RSV-TAINT-4
    Scenario: A reservation that is being deleted takes no new owner
      Given an available reservation "slot" of 8 cpu for pods labelled "app=web":
        """
        metadata: {finalizers: [example.com/hold]}
        """
      When reservation "slot" is deleted
      And pod "a" labelled "app=web" asks for 1 cpu
      Then pod "a" stays pending with "1 Reservation(s) is unschedulable"

    @id:RSV-TAINT-5
    Scenario Outline: A taint keeps out an affinity that does not tolerate it
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web", tainted "team=ml:<effect>"
      When pod "a" labelled "app=web" requiring a reservation despite "team=web" asks for 1 cpu
      Then pod "a" stays pending with "1 Reservation(s) had untolerated taint {team: ml}"

      Examples:
        | effect     |
        | NoSchedule |
        | NoExecute  |

    @id:RSV-TAINT-2
    Scenario: An affinity that tolerates the taint gets the reservation
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web", tainted "team=ml:NoSchedule"
      When pod "a" labelled "app=web" requiring a reservation despite "team=ml:NoSchedule" asks for 1 cpu
      Then pod "a" is bound using reservation "slot"

    @id:RSV-TAINT-6
    Scenario: The reason that a pod is given follows the reservation
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web", tainted "team=ml:NoSchedule"
      When pod "a" labelled "app=web" requiring a reservation asks for 1 cpu
      Then pod "a" stays pending with "untolerated taint"
      When reservation "slot" is patched:
        """
        spec: {unschedulable: true}
        """
      Then pod "a" stays pending with "1 Reservation(s) is unschedulable"

    @id:RSV-DETAIL-10
    Scenario: A taint means nothing to an owner with no affinity
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web", tainted "team=ml:NoSchedule"
      When pod "a" labelled "app=web" asks for 1 cpu
      Then pod "a" is bound using reservation "slot"

    @id:RSV-DETAIL-11
    Scenario: Naming a reservation overrides its taints and its being unschedulable
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web", tainted "team=ml:NoSchedule", cordoned
      When pod "a" labelled "app=web" requiring reservation "slot" asks for 1 cpu
      Then pod "a" is bound using reservation "slot"

    @id:RSV-DETAIL-16
    Scenario: Naming a reservation overrides the pod's own selector
      Given an available reservation "slot" of 4 cpu for pods labelled "app=web" with labels "tier=silver"
      When pod "a" labelled "app=web" asks for 1 cpu:
        """
        metadata:
          annotations:
            scheduling.koordinator.sh/reservation-affinity: '{"name": "slot", "reservationSelector": {"tier": "gold"}}'
        """
      Then pod "a" is bound using reservation "slot"

  Rule: A pod may ask for a reservation of exactly its size

    @id:RSV-EXACT-1
    Scenario: Only the listed resources must be equal
      Given an available reservation "first" of 3 cpu and 1Gi memory for pods labelled "app=web" with order 1
      And an available reservation "exact" of 2 cpu and 8Gi memory for pods labelled "app=web"
      When pod "a" labelled "app=web" asks for 2 cpu and 1Gi memory:
        """
        metadata:
          annotations: {scheduling.koordinator.sh/exact-match-reservation: '{"resourceNames": ["cpu"]}'}
        """
      Then pod "a" is bound using reservation "exact"

    @id:RSV-EXACT-2
    Scenario: A reservation of another size is no match, even by name
      Given an available reservation "slot" of 3 cpu for pods labelled "app=web"
      When pod "a" labelled "app=web" requiring reservation "slot" asks for 2 cpu:
        """
        metadata:
          annotations: {scheduling.koordinator.sh/exact-match-reservation: '{"resourceNames": ["cpu"]}'}
        """
      Then pod "a" stays pending with "1 Reservation(s) is not exact matched"

  Rule: A pod may ignore reservations

    @id:RSV-IGNORE-1
    Scenario: It may use what several reservations have left, and owns none of them
      Given an available reservation "web" of 4 cpu for pods labelled "app=web"
      And an available reservation "db" of 4 cpu for pods labelled "app=db"
      When pod "a" labelled "app=web, scheduling.koordinator.sh/reservation-ignored=true" asks for 8 cpu
      Then pod "a" is bound without a reservation
      And reservation "web" is still Available

    @id:RSV-IGNORE-2
    Scenario: It cannot use what owners are using
      Given an available reusable reservation "pool" of 8 cpu for pods labelled "app=web"
      And pod "owner" labelled "app=web" runs with 3 cpu
      When pod "a" labelled "scheduling.koordinator.sh/reservation-ignored=true" asks for 6 cpu
      Then pod "a" stays pending with "Insufficient cpu"

    @id:RSV-IGNORE-3
    Scenario: What it has taken is gone for the owners
      Given an available reusable reservation "pool" of 8 cpu for pods labelled "app=web"
      And pod "a" labelled "scheduling.koordinator.sh/reservation-ignored=true" runs with 6 cpu
      When pod "owner" labelled "app=web" asks for 3 cpu
      Then pod "owner" stays pending with "Insufficient cpu"
