@schedspec
Feature: Scores that come from where other pods are
  Source: Scheduling plugins https://kubernetes.io/docs/reference/scheduling/config/#scheduling-plugins

  Background:
    Given a node "idle" labelled "zone=east"
    And a node "loaded" labelled "zone=west"
    And pod "tenant" runs on "loaded" with 2 cpu and 16Gi memory

  Rule: Pod affinity

    @id:FW-SCORE-26
    Scenario: A running pod's preferred affinity draws the pods that it selects
      Given pod "db" runs on "loaded" with nothing:
        """
        spec:
          affinity:
            podAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}}
        """
      When pod "p" labelled "app=web" asks for nothing
      Then pod "p" is bound to "loaded"

    @id:FW-SCORE-27
    Scenario: A running pod's required affinity draws them too
      Given pod "first" labelled "app=ring" runs on "loaded" with nothing:
        """
        spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: ring}}}
        """
      When pod "p" labelled "app=ring" asks for nothing
      Then pod "p" is bound to "loaded"

    @id:FW-SCORE-28
    Scenario: A running pod's preferred anti-affinity turns them away, but does not bar them
      Given pod "db" runs on "idle" with nothing:
        """
        spec:
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: web}}}}
        """
      When pod "p" labelled "app=web" asks for nothing
      Then pod "p" is bound to "loaded"
      When pod "q" labelled "app=web" pinned to "idle" asks for nothing
      Then pod "q" is bound

    @id:FW-SCORE-29
    Scenario: A term's weight counts once for each pod that it selects
      Given pod "db" labelled "app=db" runs on "idle" with nothing
      And pod "cache-1" labelled "app=cache" runs on "loaded" with nothing
      And pod "cache-2" labelled "app=cache" runs on "loaded" with nothing
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            podAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 50, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}}
              - {weight: 26, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: cache}}}}
        """
      Then pod "p" is bound to "loaded"

    @id:FW-SCORE-30
    Scenario: A heavy term outweighs a light one that selects more pods
      Given pod "db" labelled "app=db" runs on "loaded" with nothing
      And pod "cache-1" labelled "app=cache" runs on "idle" with nothing
      And pod "cache-2" labelled "app=cache" runs on "idle" with nothing
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            podAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 50, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}}
              - {weight: 24, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: cache}}}}
        """
      Then pod "p" is bound to "loaded"

    @id:FW-SCORE-31
    Scenario: A preference that every node meets alike leaves the choice to the load
      Given a node "spare" labelled "zone=west"
      And pod "db" labelled "app=db" runs on "loaded" with nothing
      When pod "p" selecting nodes "zone=west" asks for nothing:
        """
        spec:
          affinity:
            podAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 50, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}}
        """
      Then pod "p" is bound to "spare"

    @id:FW-SCORE-32
    Scenario: A PreferNoSchedule taint outweighs preferred pod affinity
      Given a node "worn" labelled "zone=north" tainted "old:PreferNoSchedule"
      And pod "db" labelled "app=db" runs on "worn" with nothing
      When pod "p" asks for nothing:
        """
        spec:
          affinity:
            podAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 100, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}}
        """
      Then pod "p" is bound to "idle"

  Rule: Soft topology spread

    @id:FW-SCORE-33
    Scenario: Where no domain is empty, the one with fewer pods wins
      Given pod "a" labelled "app=web" runs on "idle" with nothing
      And pod "b" labelled "app=web" runs on "idle" with nothing
      And pod "c" labelled "app=web" runs on "loaded" with nothing
      When pod "p" labelled "app=web" asks for nothing:
        """
        spec:
          topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: ScheduleAnyway
            labelSelector: {matchLabels: {app: web}}
        """
      Then pod "p" is bound to "loaded"

    @id:FW-SCORE-34
    Scenario: A large maxSkew lets the load decide
      Given pod "a" labelled "app=web" runs on "idle" with nothing
      When pod "p" labelled "app=web" asks for nothing:
        """
        spec:
          topologySpreadConstraints:
          - maxSkew: 20
            topologyKey: zone
            whenUnsatisfiable: ScheduleAnyway
            labelSelector: {matchLabels: {app: web}}
        """
      Then pod "p" is bound to "idle"

    @id:FW-SCORE-35
    Scenario: A node without the topology label comes last, even before any pod is counted
      Given a node "anywhere"
      And pod "a" runs on "idle" with 6 cpu and 48Gi memory
      When pod "p" labelled "app=web" asks for nothing:
        """
        spec:
          topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: ScheduleAnyway
            labelSelector: {matchLabels: {app: web}}
        """
      Then pod "p" is bound to "loaded"

    @id:FW-SCORE-36
    Scenario: A node without the topology label comes after a crowded domain
      Given a node "anywhere"
      And pod "a" labelled "app=web" runs on "idle" with 1 cpu
      And pod "b" labelled "app=web" runs on "loaded" with nothing
      When pod "p" labelled "app=web" asks for nothing:
        """
        spec:
          topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: ScheduleAnyway
            labelSelector: {matchLabels: {app: web}}
        """
      Then pod "p" is bound to "idle"

    @id:FW-SCORE-37
    Scenario: A soft constraint bars no node
      Given pod "a" labelled "app=web" runs on "idle" with nothing
      When pod "p" labelled "app=web" asks for 7 cpu:
        """
        spec:
          topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: zone
            whenUnsatisfiable: ScheduleAnyway
            labelSelector: {matchLabels: {app: web}}
        """
      Then pod "p" is bound to "idle"
