using System.Net;
using BattleSync.Crypto;
using BattleSync.Transport;

namespace BattleSync.Ways;

/// <summary>One address at which the server may be, or the mod's tunnel.</summary>
/// <param name="way">Its kind.</param>
/// <param name="address">Is null for the tunnel.</param>
/// <param name="of">Its place among the join string's ways, which a punched one shares with its relay.</param>
/// <param name="send">Takes so many bytes of a buffer, from any thread.</param>
internal sealed class Candidate(Way way, IPEndPoint? address, int of, Action<byte[], int> send)
{
    public Way Way => way;

    public IPEndPoint? Address => address;

    public int Of => of;

    public Action<byte[], int> Send => send;

    /// <summary>Replies to its probes and calls bear it.</summary>
    public byte[] Id { get; } = Entropy.Draw(Handshake.AttemptIdBytes);

    public bool IsDetour => way is Way.Relayed or Way.Tunnelled;

    public TimeSpan AnsweredAt { get; set; } = TimeSpan.MinValue;

    public TimeSpan ShunnedUntil { get; set; } = TimeSpan.MinValue;

    /// <summary>What has answered in the server's place.</summary>
    public DialException? Refusal { get; set; }

    /// <summary>This and the next two are a relay's.</summary>
    public byte[] Cookie { get; set; } = new byte[Rendezvous.CookieBytes];

    public RelayStatus? Status { get; set; }

    public Candidate? Punched { get; set; }

    public string? Trouble => Refusal?.Message ?? (way != Way.Relayed ? null : Status switch
    {
        RelayStatus.Granted => null,
        null => "The relay does not answer.",
        RelayStatus.NoSuchServer => "The relay does not know the server.",
        RelayStatus.Full => "The relay is full.",
        _ => "The relay speaks another protocol version.",
    });

    public override string ToString() => address?.ToString() ?? "the host's game";
}
