using System.Net;
using System.Text.RegularExpressions;
using BattleSync.Ways;

namespace BattleSync.Transport;

/// <summary>A server's "host:port#fingerprint-key-1ways". All but the host may be left out, and the last two need a fingerprint.</summary>
internal sealed class JoinString
{
    private const int KeyLength = 16;

    /// <summary>What gets copied with one: the server's label, a chat's quotes, the end of a sentence, and what makes it a link.</summary>
    private static readonly Regex Wrapping = new("^\\s*(join string:)?[\\s\"'`<(*“”‘’„«]*(https?://)?|[\\s\"'`>)*“”‘’».,!]+$", RegexOptions.IgnoreCase | RegexOptions.CultureInvariant);

    /// <summary>What a chat or an editor puts into one.</summary>
    private static readonly Regex Unseen = new("[\u00ad\u200b\u200e\u2060\ufeff\r\n]|/(?=#)"), Dashes = new("[\u2010\u2011\u2013]");

    private JoinString(WayAddress[] ways, string? fingerprint, string? key, Func<string, IPAddress[]> askDns) => (Ways, Fingerprint, Key, AskDns) = (ways, fingerprint, key, askDns);

    /// <summary>There is at least one, which is direct.</summary>
    public WayAddress[] Ways { get; }

    public string Host => Ways[0].Host;

    public int Port => Ways[0].Port;

    /// <summary>In lower case. With none, any key is trusted.</summary>
    public string? Fingerprint { get; }

    /// <summary>The admission key, in lower case. It travels only as a proof.</summary>
    public string? Key { get; }

    public Func<string, IPAddress[]> AskDns { get; }

    /// <exception cref="FormatException">Its message tells a player what is wrong. It quotes nothing from after the #, since it may end up in a log.</exception>
    public static JoinString Parse(string text) => Parse(text, Dns.GetHostAddresses);

    public static JoinString Parse(string text, Func<string, IPAddress[]> askDns)
    {
        string[] parts = Wrapping.Replace(Dashes.Replace(Unseen.Replace(text, ""), "-"), "").Split(['#'], 2);
        string[] tail = parts.Length > 1 ? parts[1].ToLowerInvariant().Split([WayList.Mark], 2, StringSplitOptions.None) : [];
        string[] pin = tail.Length > 0 ? tail[0].Split(['-'], 2) : [];
        var (fingerprint, key) = (pin.ElementAtOrDefault(0), pin.ElementAtOrDefault(1));
        if (fingerprint is not null && !ServerKey.IsFingerprint(fingerprint))
        {
            throw Fault($"the part after # should be {ServerKey.FingerprintLength} letters and digits; copy it again");
        }
        if (key is not null && !Base32.Spells(key, KeyLength))
        {
            throw Fault($"the key after its first - should be {KeyLength} letters and digits; copy it again");
        }
        var first = WayAddress.Parse(parts[0]) ?? throw Fault("it should look like host:port#fingerprint");
        var more = tail.Length > 1 ? WayList.Decode(tail[1]) ?? throw Fault("its last part is cut short or changed; copy all of it again") : [];
        return new([first, .. more], fingerprint, key, askDns);

        FormatException Fault(string what) => new($"Join string \"{parts[0]}\": {what}.");
    }

    /// <summary>Returns the addresses of the first way.</summary>
    public IPEndPoint[] Resolve() => Ways[0].Resolve(AskDns);
}
