<?xml version="1.0" encoding="utf-8"?>
{% set unfinished = 0 if report.complete else 1 %}
<testsuites name="schedspec">
  <testsuite name="schedspec on {{ report.target }}" timestamp="{{ report.started }}" time="{{ report.seconds }}" tests="{{ report.scenarios | length + unfinished }}" failures="{{ counts.get('failed', 0) }}" errors="{{ counts.get('error', 0) + unfinished }}" skipped="{{ counts.get('known-issue', 0) + counts.get('skipped', 0) + counts.get('unsupported', 0) }}">
    <properties>
      <property name="target" value="{{ report.target.name }}"/>
    {% for component, version in report.target.components.items() %}
      <property name="{{ component }}" value="{{ version or 'unknown' }}"/>
    {% endfor %}
    </properties>
  {% if unfinished %}
    <testcase classname="schedspec" name="The run is complete" time="0"><error message="{{ report.interruption }}"/></testcase>
  {% endif %}
  {% for result in report.scenarios %}
    <testcase classname="{{ result.file.removesuffix('.feature').replace('/', '.') }}" name="{{ '' if '::' in result.id else result.id ~ ' ' }}{{ result.name if '::' not in result.id else result.id.partition('::')[2] }}" file="{{ result.file }}" line="{{ result.line }}" time="{{ result.seconds }}">
    {%- if result.outcome in ("failed", "error") %}
      {% set tag = "failure" if result.outcome == "failed" else "error" %}
<{{ tag }} message="{{ result.failure.summary }}">{{ describe_failure(result.failure, result.file) }}</{{ tag }}>
    {%- elif result.outcome == "known-issue" %}
<skipped type="known-issue" message="known issue {{ result.known_issue or '@xfail' }}">{{ describe_failure(result.failure, result.file) }}</skipped>
    {%- elif result.outcome != "passed" %}
<skipped type="{{ result.outcome }}" message="{{ result.reason }}"/>
    {%- endif %}
</testcase>
  {% endfor %}
  </testsuite>
</testsuites>
