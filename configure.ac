AC_INIT([Restante], [0.1.0], [], [restante])
AC_CONFIG_SRCDIR([src/base/result.h])
AC_CONFIG_AUX_DIR([.build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability -Werror])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB

PKG_CHECK_MODULES([BASE], [json-c inih libsodium])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.37])
PKG_CHECK_MODULES([FCGI], [fcgi])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd])
PKG_CHECK_MODULES([CURL], [libcurl])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [], [AC_MSG_WARN([make check needs cmocka])])
AC_CHECK_LIB([ev], [ev_run], [AC_SUBST([EV_LIBS], [-lev])], [AC_MSG_ERROR([libev is missing])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
