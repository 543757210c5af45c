namespace BattleSync;

/// <summary>A server that answered a <see cref="ServerSearch"/>. All but <see cref="Ping"/> is its own word. Its texts have no control characters.</summary>
public sealed class FoundServer
{
    internal FoundServer(Discovery.Answer answer, string joinString, TimeSpan ping) => (Answer, JoinString, Ping) = (answer, joinString, ping);

    /// <summary>What to give to <see cref="BattleSyncClient.ConnectAsync"/>: the address that it answered from, its game port and its fingerprint.</summary>
    public string JoinString { get; }

    /// <summary>What its admin calls it.</summary>
    public string Name => Answer.Name;

    /// <summary>Its release, for people to read.</summary>
    public string Version => Answer.Release;

    /// <summary>Whether it shares a version of the messages with this client.</summary>
    public bool IsCompatible => Answer.OldestVersion <= Wire.Limits.Version && Answer.NewestVersion >= Wire.Limits.OldestVersion;

    /// <summary>The players that it has, those who have dropped and may come back included.</summary>
    public int Players => Answer.Players;

    /// <summary>The most players that it takes.</summary>
    public int MaxPlayers => Answer.MaxPlayers;

    /// <summary>Whether it asks for <see cref="ClientOptions.Password"/>.</summary>
    public bool NeedsPassword => Answer.NeedsPassword;

    /// <summary>The shortest round trip seen.</summary>
    public TimeSpan Ping { get; }

    internal Discovery.Answer Answer { get; }
}
