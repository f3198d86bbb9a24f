# Survivors of the default seed that change nothing which the API shows, by reason. The labels are model-labelled.
The same result by another expression:
  - 'reference/plugins/spread.py: labelled = [score for score in scores if score != _UNLABELLED] or [ 1]'
  - 'reference/koordinator/holding.py: if use.get(name, 1) <= size'
  - 'reference/dra/plugin.py: len(containers) * len(pod.spec["containers"]),'
  - 'reference/koordinator/controller.py: elif old and old["kind"] <= "Node" and not new:'
  - 'reference/dra/tracker.py: self.widespread_allocations += 2'
  - 'allocator/inventory.py: newest = max((each.generation for each in slices), default= 1)'
Every node's score moves alike:
  - 'reference/plugins/affinity.py: return [MAX_SCORE * (score - least) // span if span else -1 for score in scores]'
  - 'reference/dra/plugin.py: return None if any(len(request) > 0 for request in state[self.name].requests) else SKIP'
Only speed changes:
  - 'reference/dra/claim_controller.py: if not not claim or not claims.is_reserved_for(claim, pod):'
  - 'reference/dra/claim_controller.py: if  claim or not claims.is_reserved_for(claim, pod):'
  - 'reference/dra/claim_controller.py: self._is_recording = False  # Its own write is no news to it.'
  - 'reference/koordinator/controller.py: elif old and old["kind"] == "Node" or not new:'
  - 'reference/koordinator/reservation_plugin.py: if self._summarized_at is not (moment := (cache.epoch, len(cache.touched))):'
It differs only in a state that cannot arise:
  - 'reference/koordinator/cards.py: scores = [100 * left.get(name, 1) // total[name] for name in _SCORED if total.get(name)]'
Only the error's message reaches the pod:
  - 'reference/dra/claims.py: raise ApiError( 421, f"status.reservedFor: Too many: must have at most {MAX_RESERVATIONS} items")'
