namespace BattleSync;

/// <summary>Sets up a <see cref="BattleSyncClient"/>, which takes a copy. All of it is optional.</summary>
public sealed class ClientOptions
{
    /// <summary>What others see the player as: 128 bytes at most, which is 32 characters of any script.</summary>
    public string Name { get; set; } = "";

    /// <summary>The server's password. It never travels.</summary>
    public string Password { get; set; } = "";

    /// <summary>The invite code of the lobby to start in. The default lobby's is empty.</summary>
    public string Lobby { get; set; } = "";

    /// <summary>The game's version. A lobby takes that of its owner, and its <see cref="Modules"/>, and refuses others with the difference.</summary>
    public string GameVersion { get; set; } = "";

    /// <summary>The game's modules, in the order of their loading: 256 at most.</summary>
    public IList<GameModule> Modules { get; private set; } = [];

    /// <summary>Whether this is a tool and no game, and so fits every lobby.</summary>
    public bool FitsAnyMods { get; set; }

    /// <summary>What <see cref="BattleSyncClient.Identity"/> was on an earlier run. With none, the player is a new one.</summary>
    public PlayerIdentity? Identity { get; set; }

    /// <summary>The silence after which the link counts as broken: 5 s by default, and 2 s at the least.</summary>
    public TimeSpan Timeout { get; set; } = TimeSpan.FromSeconds(5);

    /// <summary>How long to try to reach the server at first: 15 s by default.</summary>
    public TimeSpan ConnectFor { get; set; } = TimeSpan.FromSeconds(15);

    /// <summary>How long to try to get back after a break: five minutes by default, and with zero not at all.</summary>
    public TimeSpan ReconnectFor { get; set; } = TimeSpan.FromMinutes(5);

    /// <summary>A way to the server that the mod carries itself. The client tries it beside those in the join string.</summary>
    public GuestTunnel? Tunnel { get; set; }

    /// <summary>Has the battle data come as the older command lines, through <see cref="Seat.CommandReceived"/>.</summary>
    public bool UseOlderCommands { get; set; }

    internal ClientOptions CheckedCopy()
    {
        if (Name is null || Password is null || Lobby is null || GameVersion is null || Timeout < TimeSpan.FromSeconds(2) || ConnectFor <= TimeSpan.Zero)
        {
            throw new ArgumentException("no text may be null, Timeout must be 2 s or more, and ConnectFor above zero");
        }
        var copy = (ClientOptions)MemberwiseClone();
        (copy.Timeout, copy.ConnectFor, copy.ReconnectFor) = (Finite(Timeout), Finite(ConnectFor), Finite(ReconnectFor));
        copy.Modules = [.. Modules];
        return copy;
    }

    internal Wire.Mods DeclareMods() =>
        new() { Game = GameVersion, Any = FitsAnyMods, Modules = [.. Modules.Select(module => new Wire.Module { Id = module.Id, Version = module.Version ?? "", Optional = module.IsOptional })] };

    /// <summary>Leaves room for adding a reading of the clock, even to TimeSpan.MaxValue.</summary>
    private static TimeSpan Finite(TimeSpan span) =>
        span.TotalDays > 20 || span == System.Threading.Timeout.InfiniteTimeSpan ? TimeSpan.FromDays(20) : span;
}

/// <summary>A mod, or a part of the game.</summary>
/// <param name="Id">Its ID, in any letter case.</param>
/// <param name="Version">Its version.</param>
/// <param name="IsOptional">Whether it does not matter, as one that changes only the interface.</param>
public readonly record struct GameModule(string Id, string Version, bool IsOptional = false);
