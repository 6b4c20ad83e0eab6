# The HTML page and the file for Prometheus.

$(BUILD)/src/output/page/page.o: src/output/page/page.css src/output/page/page.js

# Prometheus and node_exporter are not listed, because installing them starts services on every interface.
# tests/conformance/prometheus.sh unpacks Debian's packages into the peer's cache instead.
CONFORMANCE_PACKAGES += chromium curl jq
