# The HTML page and the file for Prometheus.

$(BUILD)/src/output/page/page.o: src/output/page/page.css src/output/page/page.js
