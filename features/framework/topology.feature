@schedspec
Feature: Placing pods by where other pods are

  Background:
    Given a node "east-1" labelled "zone=east"
    And a node "east-2" labelled "zone=east"
    And a node "west-1" labelled "zone=west"

  Rule: Pod affinity
    Source: Assigning pods to nodes https://kubernetes.io/docs/concepts/scheduling-eviction/assign-pod-node/

    @id:FW-AFFINITY-1
    Scenario: Affinity sends a pod to the domain of its partner
      Given pod "db" labelled "app=db" runs on "west-1" with 4 cpu
      When pod "web" asks for 1 cpu:
        """
        spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
        """
      Then pod "web" is bound to "west-1"

    @id:FW-AFFINITY-2
    Scenario: A pod waits for the partner that its affinity names
      When pod "web" asks for nothing:
        """
        spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
        """
      Then pod "web" stays pending with "didn't match pod affinity rules"
      When pod "db" labelled "app=db" runs on "west-1" with nothing
      Then pod "web" is bound to "west-1"

    @id:FW-AFFINITY-3
    Scenario: The first pod of a group that has affinity to itself goes anywhere
      When pod "first" labelled "app=ring" asks for nothing:
        """
        spec:
          affinity:
            podAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: ring}}}
        """
      Then pod "first" is bound

    @id:FW-AFFINITY-4
    Scenario: Anti-affinity keeps a pod out of the whole domain
      Given pod "db" labelled "app=db" runs on "east-1" with nothing
      When pod "replica" pinned to "east-2" asks for nothing:
        """
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: db}}}
        """
      Then pod "replica" stays pending with "didn't match pod anti-affinity rules"

    @id:FW-AFFINITY-5
    Scenario: A running pod's anti-affinity binds newcomers too
      Given pod "db" runs on "east-1" with nothing:
        """
        spec:
          affinity:
            podAntiAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: zone, labelSelector: {matchLabels: {app: batch}}}
        """
      When pod "job" labelled "app=batch" selecting nodes "zone=east" asks for nothing
      Then pod "job" stays pending with "didn't satisfy existing pods anti-affinity rules"
      When pod "other" labelled "app=web" selecting nodes "zone=east" asks for nothing
      Then pod "other" is bound

  Rule: Topology spread
    Source: Topology spread constraints https://kubernetes.io/docs/concepts/scheduling-eviction/topology-spread-constraints/

    Background:
      Given pod "first" labelled "app=web" runs on "east-1" with nothing

    @id:FW-SPREAD-1
    Scenario: A pod goes to the domain that keeps the skew within bounds
      Given pod "busy" runs on "west-1" with 6 cpu
      When pod "second" labelled "app=web" asks for 1 cpu:
        """
        spec:
          topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
        """
      Then pod "second" is bound to "west-1"

    @id:FW-SPREAD-2
    Scenario: A pod stays pending rather than pass the skew
      Given pod "busy" runs on "west-1" with 8 cpu
      When pod "second" labelled "app=web" asks for 1 cpu:
        """
        spec:
          topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
        """
      Then pod "second" stays pending with "didn't match pod topology spread constraints"

    @id:FW-SPREAD-3
    Scenario: A domain that the pod's selector rules out does not count
      When pod "second" labelled "app=web" selecting nodes "zone=east" asks for nothing:
        """
        spec:
          topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
        """
      Then pod "second" is bound

    @id:FW-SPREAD-4
    Scenario: With fewer domains than minDomains, the skew is measured from zero
      Given pod "second" labelled "app=web" runs on "west-1" with nothing
      When pod "third" labelled "app=web" asks for nothing:
        """
        spec:
          topologySpreadConstraints:
          - maxSkew: 1
            minDomains: 3
            topologyKey: zone
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: web}}
        """
      Then pod "third" stays pending with "didn't match pod topology spread constraints"

    @id:FW-SPREAD-5
    Scenario: A node without the topology label is ruled out
      Given a node "nowhere"
      When pod "second" pinned to "nowhere" asks for nothing:
        """
        spec:
          topologySpreadConstraints:
          - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
        """
      Then pod "second" stays pending with "missing required label"
