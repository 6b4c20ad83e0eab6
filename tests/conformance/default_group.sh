#!/bin/sh
# This fixture is not among the others because, without the vendor tables, its cases would fail and not be skipped.
exec "$PMULAB" check tests/conformance/default_group.yaml
