using BattleSync.Links;

namespace BattleSync;

/// <summary>Who may find a lobby and come in.</summary>
public enum Privacy
{
    /// <summary>It is listed to its guild, invite code and all.</summary>
    Public,

    /// <summary>It is not listed. The invite code still admits anybody.</summary>
    Private,

    /// <summary>It admits only players who have been in it.</summary>
    Closed,
}

/// <summary>What a lobby's owner may change.</summary>
public sealed class LobbySettings
{
    /// <summary>400 bytes at most.</summary>
    public string Description { get; set; } = "";

    /// <summary>Who may find it and come in.</summary>
    public Privacy Privacy { get; set; }

    /// <summary>A guild that the owner is a member of, or empty.</summary>
    public string Guild { get; set; } = "";
}

/// <summary>One co-op campaign.</summary>
public sealed class Lobby
{
    private readonly Wire.Lobby wire;

    internal Lobby(Wire.Lobby wire) => this.wire = wire;

    /// <summary>Its invite code, in lower case. The default lobby's is empty.</summary>
    public string Code => wire.Code;

    /// <summary>A copy of its settings.</summary>
    public LobbySettings Settings =>
        field ??= new() { Description = wire.LobbySettings.Description, Privacy = (Privacy)wire.LobbySettings.Privacy, Guild = wire.LobbySettings.Guild };

    /// <summary>The member with the oldest claim to it.</summary>
    public ClientId Owner => new(wire.Owner);

    /// <summary>The time of that claim.</summary>
    public DateTimeOffset OwnerSince => Conversions.TimeOf(wire.OwnerSinceMs);

    /// <summary>The owner before, if the present one took over because that one left.</summary>
    public ClientId OwnerWhoLeft => new(wire.OwnerLeft);
}

/// <summary>Somebody in the lobby.</summary>
public sealed class Player
{
    private readonly Wire.Player wire;

    internal Player(Wire.Player wire) => this.wire = wire;

    /// <summary>Who it is in this session.</summary>
    public ClientId Id => new(wire.Id);

    /// <summary>What this server knows it by across sessions.</summary>
    public string PlayerId => wire.PlayerId;

    /// <summary>Its name.</summary>
    public string Name => wire.Name;

    /// <summary>The battle or the place that it is in, if any.</summary>
    public BattleId Battle => new(wire.Battle);

    /// <summary>Its side there.</summary>
    public Side Side => (Side)wire.Side;

    /// <summary>The encounter or the dialog that it is in, if any.</summary>
    public EncounterId Encounter => new(wire.Encounter);

    /// <summary>Whether its link is broken. It may come back.</summary>
    public bool IsAway => wire.Away;
}

/// <summary>What the server keeps of this player between sessions.</summary>
public sealed class Profile
{
    internal Profile(Wire.Profile wire) => (Character, Blocked, Guilds) = (wire.Character, wire.Blocked, wire.Guilds);

    /// <summary>What others get of it when they meet.</summary>
    public byte[] Character { get; }

    /// <summary>The <see cref="Player.PlayerId"/> of each that it has blocked.</summary>
    public IReadOnlyList<string> Blocked { get; }

    /// <summary>Its guilds, in lower case.</summary>
    public IReadOnlyList<string> Guilds { get; }
}

/// <summary>A stored line about how a campaign stands.</summary>
public sealed class StatusReport
{
    internal StatusReport(Wire.Report wire) => (At, PlayerId, Name, Text) = (Conversions.TimeOf(wire.AtMs), wire.By, wire.Name, wire.Text);

    /// <summary>When it was made.</summary>
    public DateTimeOffset At { get; }

    /// <summary>Who made it.</summary>
    public string PlayerId { get; }

    /// <summary>That player's name then.</summary>
    public string Name { get; }

    /// <summary>The line.</summary>
    public string Text { get; }
}
