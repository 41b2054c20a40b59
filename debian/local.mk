EXTRA_DIST += debian/changelog debian/control debian/copyright debian/rules debian/source/format \
	debian/restante.postrm debian/restante.prerm debian/restante.triggers

# From the tarball, so that the package holds nothing else and the source tree stays clean.
.PHONY: deb
deb: dist
	rm -rf deb $(PACKAGE)_*.deb
	mkdir deb
	tar -xzf $(distdir).tar.gz -C deb
	cd deb/$(distdir) && env -u MAKEFLAGS -u MAKELEVEL dpkg-buildpackage --build=binary --no-sign \
		>../build.log 2>&1 || { tail -n 40 ../build.log; exit 1; }
	cp deb/$(PACKAGE)_*.deb .

clean-local:
	rm -rf deb $(PACKAGE)_*.deb
