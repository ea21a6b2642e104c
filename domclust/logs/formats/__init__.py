"""One module a format. The first whose signs a table shows is taken."""

from domclust.logs.formats import own, zeek

FORMATS = {module.FORMAT.name: module.FORMAT for module in (zeek, own)}
