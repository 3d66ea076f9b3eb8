# Installing, and the tarball and the Debian package, which go to $(BUILD).

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*AMT_VERSION "\(.*\)"/\1/p' include/amtrain/base/version.h)
PROGRAMS := $(BUILD)/amtrain scripts/amtrain-job
NAMES := $(notdir $(PROGRAMS))
MAN_PAGES := $(NAMES:%=$(BUILD)/%.1)
DOCUMENTS := README.md CHANGELOG.md COPYING $(wildcard docs/*.md conf/*.yaml conf/recipes/*.yaml)

# Some shells leave the tilde of PREFIX=~/.local, and a folder named ~ is a trap.
TOP = $(if $(filter ~%,$(DESTDIR)$(PREFIX)),$(error Write $$HOME in place of ~),$(DESTDIR)$(PREFIX))
TO_COMPLETIONS = $(TOP)/share/bash-completion/completions
TO_DOCUMENTS = $(TOP)/share/doc/amtrain

.PHONY: install uninstall dist deb

all: $(MAN_PAGES)

$(BUILD)/amtrain.1: $(BUILD)/amtrain
$(BUILD)/amtrain-job.1: scripts/amtrain-job
$(MAN_PAGES): packaging/make-man-page Makefile
	@mkdir -p $(@D)
	packaging/make-man-page $(filter %/$(basename $(@F)),$(PROGRAMS)) $(VERSION) >$@

install: all
	@mkdir -p "$(TOP)/bin" 2>/dev/null && test -w "$(TOP)/bin" || { echo "Cannot write to $(TOP):" \
		"run 'sudo make install', or 'make install PREFIX=\$$HOME/.local'" >&2; exit 1; }
	install -m 755 -t "$(TOP)/bin" $(PROGRAMS)
	install -D -m 644 -t "$(TOP)/share/man/man1" $(MAN_PAGES)
	for name in $(NAMES); do install -D -m 644 packaging/completion.bash "$(TO_COMPLETIONS)/$$name" || exit; done
	for file in $(DOCUMENTS); do install -D -m 644 $$file "$(TO_DOCUMENTS)/$$file" || exit; done

uninstall:
	@test -e "$(TOP)/bin/amtrain" || echo "amtrain is not in $(TOP): give the PREFIX that it was installed with" >&2
	rm -f $(foreach name,$(NAMES),"$(TOP)/bin/$(name)" "$(TOP)/share/man/man1/$(name).1" "$(TO_COMPLETIONS)/$(name)")
	rm -rf "$(TO_DOCUMENTS)"

# The files that git tracks, as they are now. The same files give the same bytes.
dist:
	@test -e .git || { echo "make dist lists the files with git: run it in a clone" >&2; exit 1; }
	@mkdir -p $(BUILD)
	git ls-files -z >$(BUILD)/dist-files
	tar -c --null -T $(BUILD)/dist-files --transform 's|^|amtrain-$(VERSION)/|S' --mode=u=rwX,go=rX \
		--owner=0 --group=0 --numeric-owner --mtime=@$$(git log -1 --format=%ct) \
		-I 'gzip -9n' -f $(BUILD)/amtrain-$(VERSION).tar.gz

deb: all
	rm -rf $(BUILD)/deb
	umask 022 && $(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/amtrain
	packaging/make-deb $(BUILD)/deb $(VERSION) $(BUILD)
