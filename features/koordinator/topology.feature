@schedspec @needs:koordinator
Feature: Reservations under pod affinity and topology spread
  A reserve pod has the labels and rules of its template, and counts as a pod for all but its owners.

  Source: upstream's end-to-end tests, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/test/e2e/scheduling/reservation.go

  Rule: Pod affinity

    Background:
      Given a node "east"
      And a node "west" with 64 cpu
      And an available reusable reservation "slot" of 2 cpu for pods labelled "app=web" on "east":
        """
        spec:
          template:
            metadata: {labels: {role: leader}}
            spec:
              affinity:
                podAntiAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    - {labelSelector: {matchLabels: {role: leader}}, topologyKey: kubernetes.io/hostname}
        """

    @id:RSV-TOPOLOGY-1
    Scenario: Anti-affinity between a reservation and its owner does not keep the owner out
      When pod "a" labelled "app=web, role=leader" pinned to "east" asks for 1 cpu:
        """
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {labelSelector: {matchLabels: {role: leader}}, topologyKey: kubernetes.io/hostname}
        """
      Then pod "a" is bound to "east" using reservation "slot"

    @id:RSV-TOPOLOGY-2
    Scenario: A reservation's anti-affinity keeps a stranger out
      When pod "stranger" labelled "role=leader" pinned to "east" asks for 1 cpu
      Then pod "stranger" stays pending with "anti-affinity rules"

    @id:RSV-TOPOLOGY-3
    Scenario: A stranger's affinity is met by a reservation's labels
      When pod "follower" asks for 1 cpu:
        """
        spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                - {labelSelector: {matchLabels: {role: leader}}, topologyKey: kubernetes.io/hostname}
        """
      Then pod "follower" is bound to "east" without a reservation

    @id:RSV-TOPOLOGY-4
    Scenario: A reservation's own labels count as its template's do
      When a reservation "rival" of 1 cpu for pods labelled "app=db" on "east" with labels "role=leader" is added
      Then reservation "rival" stays pending with "anti-affinity rules"

    @id:RSV-IGNORE-4
    Scenario: A pod that ignores reservations ignores their anti-affinity
      Source: LabelReservationIgnored, https://github.com/koordinator-sh/koordinator/blob/v1.8.0/apis/extension/reservation.go

      When pod "a" labelled "role=leader, scheduling.koordinator.sh/reservation-ignored=true" pinned to "east" asks for 1 cpu
      Then pod "a" is bound to "east" without a reservation

  Rule: Topology spread

    Background:
      Given a node "east" with 64 cpu
      And a node "west"
      And an available reusable reservation "pool" of 8 cpu for pods labelled "app=web" on "east" with labels "group=shop"

    @id:RSV-TOPOLOGY-5
    Scenario: Owners spread evenly, though only one node has their reservation
      When pods "a, b, c, d" labelled "app=web, group=shop" each ask for 1 cpu:
        """
        spec:
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {group: shop}}
        """
      Then 4 pods are scheduled and 0 are not
      And reservation "pool" goes to 2 of "a, b, c, d"

    @id:RSV-TOPOLOGY-6
    Scenario: A reservation counts towards a stranger's spread
      When pod "stranger" labelled "group=shop" pinned to "east" asks for 1 cpu:
        """
        spec:
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
              minDomains: 2
              labelSelector: {matchLabels: {group: shop}}
        """
      Then pod "stranger" stays pending with "topology spread constraints"

    @id:RSV-TOPOLOGY-7
    Scenario: A reservation with nothing left still counts towards a stranger's spread
      Source: Koordinator issue 1238, https://github.com/koordinator-sh/koordinator/issues/1238

      Given pod "owner" labelled "app=web" runs on "east" with 8 cpu
      When pod "stranger" labelled "group=shop" asks for 1 cpu:
        """
        spec:
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {group: shop}}
        """
      Then pod "stranger" is bound to "west"
