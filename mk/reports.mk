# The HTML page and the file for Prometheus. `make browser-test` uses the page in Chromium; ONLY=WORDS chooses tests by
# their names, and SCREENSHOTS=FOLDER saves what the browser showed.

$(BUILD)/src/output/page/document.o: src/output/page/page.css
$(BUILD)/src/output/page/page.o: $(wildcard src/output/page/script/*.js)

# Prometheus and node_exporter are not listed, because installing them starts services on every interface.
# tests/conformance/prometheus.sh unpacks Debian's packages into the peer's cache instead.
CONFORMANCE_PACKAGES += curl jq

.PHONY: browser-test
browser-test: all $(BUILD)/tests/api/script
	@scripts/install-packages.sh chromium nodejs poppler-utils
	@PMULAB=$(PROGRAM) node tests/browser/page_test.js '$(ONLY)'
