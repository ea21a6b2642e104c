"""Sites that one bad URL says nothing about: those that many clients use, and those where anyone can publish."""

# Sites that keep their users apart by path, or by subdomains that the Public Suffix List does not know.
SHARED_SITES = frozenset(
    """
    1drv.ms amazonaws.com archive.org bit.ly bitbucket.org box.com cloudflare.com cutt.ly discord.com discord.gg
    discordapp.com discordapp.net dropbox.com dropboxusercontent.com facebook.com filebin.net catbox.moe
    firebasestorage.googleapis.com gist.githubusercontent.com github.com gitlab.com gofile.io goo.gl google.com
    googleusercontent.com imgur.com ipfs.io is.gd jsdelivr.net linkedin.com live.com mediafire.com mega.nz
    microsoft.com npmjs.org objects.githubusercontent.com office.com pastebin.com pypi.org raw.githubusercontent.com
    s3.amazonaws.com sharepoint.com slack.com sourceforge.net steamcommunity.com storage.googleapis.com t.co t.me
    telegra.ph telegram.me telegram.org tinyurl.com twitter.com unpkg.com vk.com weebly.com wetransfer.com
    wordpress.com x.com youtube.com
    """.split()  # noqa: SIM905
)


def many_clients(all_clients: int) -> int:
    """How many clients make a site popular: a tenth of the network, but at least 5, and 25 always do."""
    return min(max(all_clients // 10, 5), 25)
