namespace BattleSync;

/// <summary>Who gets a mod message.</summary>
public readonly record struct Recipient
{
    private Recipient(Audience audience, ClientId player) => (Kind, PlayerId) = (audience, player);

    internal enum Audience { ToAll, ToHost, ToPlayer }

    /// <summary>Everybody but the sender.</summary>
    public static Recipient All => default;

    /// <summary>The scene's host, or the lobby's owner.</summary>
    public static Recipient Host => new(Audience.ToHost, default);

    private Audience Kind { get; }

    private ClientId PlayerId { get; }

    /// <summary>One player.</summary>
    public static Recipient Player(ClientId player) => new(Audience.ToPlayer, player);

    internal Wire.ModMessage Address(string channel, byte[] payload, Delivery delivery, uint[] agents, uint tag) => new()
    {
        Tag = tag,
        Channel = channel,
        Payload = payload ?? throw new ArgumentNullException(nameof(payload)),
        To = (byte)Kind,
        Player = PlayerId.Value,
        Agents = agents,
        Unreliable = delivery == Delivery.Unreliable,
    };
}

/// <summary>How a mod message travels.</summary>
public enum Delivery
{
    /// <summary>Once and in order, with up to 16 KB, at 30 KB a second. If a receiver will not get it, the sender is told.</summary>
    Reliable,

    /// <summary>Perhaps not at all, or out of order, with up to about 1,000 bytes.</summary>
    Unreliable,
}

/// <summary>A message from another player's mod.</summary>
public sealed class ModMessage
{
    private readonly Wire.ModMessage wire;

    internal ModMessage(Wire.ModMessage wire, object?[] agents) => (this.wire, Agents) = (wire, agents);

    /// <summary>The sender's name for this kind of message. Ignore channels that are not yours.</summary>
    public string Channel => wire.Channel;

    /// <summary>The sender's bytes.</summary>
    public byte[] Payload => wire.Payload;

    /// <summary>The server's word for who sent it.</summary>
    public ClientId From => new(wire.From);

    /// <summary>How it travelled.</summary>
    public Delivery Delivery => wire.Unreliable ? Delivery.Unreliable : Delivery.Reliable;

    private object?[] Agents { get; }

    /// <summary>Returns this game's objects for the agents that the sender named, in order, with null for one that is gone.</summary>
    public IReadOnlyList<TAgent?> GetAgents<TAgent>() where TAgent : class => Array.ConvertAll(Agents, agent => agent as TAgent);
}

/// <summary>Word that one of this client's reliable mod messages did not reach somebody.</summary>
public sealed class UndeliveredMessage
{
    private readonly Wire.Undelivered wire;

    internal UndeliveredMessage(Wire.Undelivered wire) => this.wire = wire;

    /// <summary>The message's channel.</summary>
    public string Channel => wire.Channel;

    /// <summary>Who did not get it; the default means everybody.</summary>
    public ClientId Player => new(wire.Player);

    /// <summary>One of the <see cref="Reasons"/>.</summary>
    public string Reason => wire.Reason;

    /// <summary>The tag that it was sent with. By default, tags count a client's or a seat's reliable messages from 1.</summary>
    public uint Tag => wire.Tag;
}
