"""One module a format. The first whose signs a table shows is taken."""

from domclust.logs.format import Format
from domclust.logs.formats import cef, cim, ecs, fortigate, ocsf, own, paloalto, squid, suricata, w3c, zeek, zscaler

FORMATS: dict[str, Format] = {
    module.FORMAT.name: module.FORMAT
    for module in (zeek, suricata, squid, paloalto, cef, fortigate, zscaler, w3c, own, ecs, cim, ocsf)
}
