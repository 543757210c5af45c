using System.Threading.Tasks;
using BattleSync.Links;

namespace BattleSync;

// The lobby, the player's profile, subscriptions and mod messages.
public sealed partial class BattleSyncClient
{
    /// <summary>The lobby that the player is in.</summary>
    public Lobby Lobby => new(link.Lobby);

    /// <summary>Whether this player owns its lobby, so that messages to the host go to it there.</summary>
    public bool IsOwner => link.Lobby.Owner == Id.Value && Id != default;

    /// <summary>Moves to the lobby of an invite code, creating it if need be. The oldest claim owns a lobby, and the player's are in its <see cref="Identity"/>.</summary>
    public Task<Lobby> EnterLobbyAsync(string inviteCode) => link.Announce(inviteCode ?? throw new ArgumentNullException(nameof(inviteCode)));

    /// <summary>Changes the lobby's settings. Only its owner may.</summary>
    public Task ConfigureLobbyAsync(LobbySettings settings) => link.Do(new Wire.Configure
    {
        LobbySettings = new() { Description = (settings ?? throw new ArgumentNullException(nameof(settings))).Description, Privacy = (byte)settings.Privacy, Guild = settings.Guild },
    });

    /// <summary>Uploads the running game's places and battlefields. Only the lobby's owner may.</summary>
    public Task SetWorldAsync(World world) => link.Do(new Wire.SetWorld { World = (world ?? throw new ArgumentNullException(nameof(world))).ToWire() });

    /// <summary>Lists everybody in the lobby.</summary>
    public Task<IReadOnlyList<Player>> GetPlayersAsync() =>
        link.Ask<Wire.Players, IReadOnlyList<Player>>(new Wire.ListPlayers(), list => list.PlayersValue.Map(player => new Player(player)));

    /// <summary>Lists the places of the lobby's world, with their visitors.</summary>
    public Task<IReadOnlyList<Place>> GetPlacesAsync() =>
        link.Ask<Wire.Places, IReadOnlyList<Place>>(new Wire.ListPlaces(), list => list.PlacesValue.Map(place => new Place(place)));

    /// <summary>Stores a line about the campaign, with its time. Nobody is told.</summary>
    public Task ReportStatusAsync(string text) => link.Do(new Wire.ReportStatus { Text = text });

    /// <summary>Fetches the lobby's last 16 status reports, oldest first.</summary>
    public Task<IReadOnlyList<StatusReport>> GetReportsAsync() =>
        link.Ask<Wire.Reports, IReadOnlyList<StatusReport>>(new Wire.ListReports(), list => list.ReportsValue.Map(report => new StatusReport(report)));

    /// <summary>Fetches what the server keeps of this player.</summary>
    public Task<Profile> GetProfileAsync() => link.Ask<Wire.Profile, Profile>(new Wire.GetProfile(), profile => new Profile(profile));

    /// <summary>Stores what another player gets of this one when they meet: the mod's own bytes, 16 KB at most.</summary>
    public Task SetCharacterAsync(byte[] data) => link.Do(new Wire.SetCharacter { Data = data });

    /// <summary>Stops a player from approaching, challenging, awarding or sending a direct message to this one, and from joining what it leads.</summary>
    /// <param name="playerId">Its <see cref="Player.PlayerId"/>.</param>
    public Task BlockAsync(string playerId) => link.Do(new Wire.SetBlock { Player = playerId, Blocked = true });

    /// <summary>Undoes <see cref="BlockAsync"/>.</summary>
    public Task UnblockAsync(string playerId) => link.Do(new Wire.SetBlock { Player = playerId });

    /// <summary>Makes the player a member of a guild. The first to name a guild founds it, and chooses its key.</summary>
    public Task JoinGuildAsync(string name, string key) => link.Do(new Wire.JoinGuild { Name = name, Key = key });

    /// <summary>Undoes <see cref="JoinGuildAsync"/>. A guild ends with its last member.</summary>
    public Task LeaveGuildAsync(string name) => link.Do(new Wire.JoinGuild { Name = name, Leave = true });

    /// <summary>Replaces what the player shows while it is online, such as "banner" and "title": 16 items and 2 KB at most.</summary>
    public Task ShowItemsAsync(IEnumerable<KeyValuePair<string, string>> items) => link.ShowItems(items.ToPairs());

    /// <summary>Asks for a node of the tree and all below it. The task finishes after the present state has come. It outlasts breaks and changes of lobby.</summary>
    /// <param name="node">lobby/players, lobby/encounters, lobby/battles, lobby/places, lobby/items or guilds/NAME, or one above or below those.</param>
    public Task SubscribeAsync(string node) => link.Subscribe(node, off: false);

    /// <summary>Stops the news of a node and all below it, whichever subscription brought it.</summary>
    public Task UnsubscribeAsync(string node) => link.Subscribe(node, off: true);

    /// <summary>Lists the leaves at or below a node that the player subscribes to, by path.</summary>
    public IReadOnlyList<Entry> GetEntries(string node) => link.Locked(() => link.EntriesAt(node).Map(entry => new Entry(entry)));

    /// <summary>Sends a mod message to others in the lobby. Those sent in the seconds before this client's own link breaks may be lost.</summary>
    /// <param name="channel">A name that no other mod uses, such as "mymod/chat".</param>
    /// <param name="payload">The mod's own bytes.</param>
    /// <param name="to">By default, everybody else.</param>
    /// <param name="delivery">By default, once and in order.</param>
    /// <param name="tag">Names it in <see cref="MessageUndelivered"/>.</param>
    /// <returns>False if it was not sent: the link is broken, or 512 KB are waiting their turn.</returns>
    /// <exception cref="ArgumentException">It has no channel, or is too large.</exception>
    public bool Send(string channel, byte[] payload, Recipient to = default, Delivery delivery = Delivery.Reliable, uint tag = 0) =>
        link.SendModMessage(to.Address(channel, payload, delivery, [], tag));
}
