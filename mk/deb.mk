# `make deb` builds the Debian packages in build/deb, from a copy of the source, and has lintian look at it.

DEB := $(BUILD)/deb
DEB_SOURCE := $(DEB)/pmulab
DEB_PACKAGES := build-essential debhelper lintian libyaml-dev libjson-c-dev libpfm4-dev libncurses-dev

.PHONY: deb
deb:
	@scripts/install-packages.sh $(DEB_PACKAGES)
	@rm -rf $(DEB)
	@mkdir -p $(DEB_SOURCE)
	@cp -R $(wildcard Makefile README.md backend docs examples fixtures include mk packaging src) packaging/debian $(DEB_SOURCE)
	@printf '%s\n\n  * %s\n\n -- %s  %s\n' 'pmulab ($(VERSION)) unstable; urgency=medium' 'Version $(VERSION) of pmulab.' \
		"$$(sed -n 's/^Maintainer: //p' packaging/debian/control)" "$$(date -Rud @$(SOURCE_DATE))" \
		>$(DEB_SOURCE)/debian/changelog
	@cd $(DEB_SOURCE) && env -u MAKEFLAGS -u MAKELEVEL -u BUILD -u PREFIX dpkg-buildpackage --build=binary --no-sign $(DEB_FLAGS)
	@lintian --profile debian --fail-on error $(DEB)/*.changes
	@ls $(DEB)/*.deb
