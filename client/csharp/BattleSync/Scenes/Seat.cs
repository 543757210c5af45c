using System.Threading.Tasks;
using BattleSync.Campaign;
using BattleSync.Links;
using BattleSync.Scenes;

namespace BattleSync;

/// <summary>
/// This client's place in a scene: a battle, or somewhere such as a tavern. Load the <see cref="Scene"/>, and call <see cref="Enter{TAgent}(BattleHandler{TAgent}, IEnumerable{TAgent}, int)">Enter</see>.
/// Its events come from <see cref="BattleSyncClient.Poll"/>. Its properties have the server's latest word, which may be ahead of them.
/// </summary>
public sealed partial class Seat
{
    private readonly LobbyLink lobby;
    private readonly SceneLink link;

    internal Seat(LobbyLink lobby, SceneLink link) => (this.lobby, this.link, deliver) = (lobby, link, Deliver);

    /// <summary>The number by which others can join or watch.</summary>
    public BattleId Id => new(link.Ticket.Battle);

    /// <summary>The key that the battle's result will have, for <see cref="BattleSyncClient.GetResultAsync"/>.</summary>
    public string ResultKey => link.Ticket.Key;

    /// <summary>The ID of the scene that the server picked, to load.</summary>
    public string Scene => link.Ticket.Scene;

    /// <summary>Where on the campaign map it is.</summary>
    public string Location => link.Ticket.Location;

    /// <summary>The name of the place, or empty for a battle.</summary>
    public string Place => link.Ticket.Place;

    /// <summary>This client's side.</summary>
    public Side Side => (Side)link.Ticket.Side;

    /// <summary>Whether this client only watches.</summary>
    public bool IsSpectator => link.Ticket.Spectator;

    /// <summary>The phase, the host and the leaders.</summary>
    public Stage Stage => new(link.Stage);

    /// <summary>How fast the scene's time runs.</summary>
    public TimeScale TimeScale => link.Locked(() => link.Describe(link.Time));

    /// <summary>Whether this client writes the battle data, and gets the messages to the host.</summary>
    public bool IsHost => link.Stage.Host == link.Self;

    /// <summary>Whether the player has an army here already. A restarted game then calls <see cref="Resume"/>.</summary>
    public bool HasEntered => link.IsEntered || link.WasEntered;

    /// <summary>Whether <see cref="Ended"/> has come or is about to, as after rejoining a battle that is over. There is then no scene to load.</summary>
    public bool IsOver => link.Locked(() => link.HasEnded);

    /// <summary>How it ended, from <see cref="Ended"/> on.</summary>
    public SeatEnding? Ending { get; private set; }

    /// <summary>The round trip to the server.</summary>
    public TimeSpan RoundTrip => link.Locked(() => link.RoundTrip);

    /// <summary>Lists who is in the scene, spectators included.</summary>
    public IReadOnlyList<Member> GetMembers() => link.Locked(() => link.Members.Values.Map(member => new Member(member)));

    /// <summary>Lists the parties that are in the battle.</summary>
    public IReadOnlyList<Party> GetParties() => link.Locked(() => link.Parties.Values.Map(party => new Party(party)));

    /// <summary>Lists the scene's objects by ID, each where it should be shown now.</summary>
    public IReadOnlyList<SceneObject> GetObjects() => link.Locked(() => link.Objects.Values.OrderBy(thing => thing.Id.Value).Map(link.Describe));

    /// <summary>Lists what lies on the ground, oldest first.</summary>
    public IReadOnlyList<Drop> GetDrops() => link.Locked(() => link.Drops.Values.Map(link.Describe));

    /// <summary>Lists the categories of battle data that have any.</summary>
    public IReadOnlyList<string> GetDataCategories() => link.Locked(() => link.Data.Categories);

    /// <summary>Returns a copy of one category of the battle data. It is there before the scene is loaded.</summary>
    public IReadOnlyDictionary<string, string> GetData(string category) => link.Locked(() => link.Data.Copy(category));

    /// <summary>Sets values of the battle data. Only the host may. Do it before anybody enters.</summary>
    public Task SetDataAsync(string category, IEnumerable<KeyValuePair<string, string>> values) =>
        link.Do(new Wire.DataChange { Category = category, Pairs = values.ToPairs() });

    /// <summary>Removes keys of the battle data or, with none, the whole category. Only the host may.</summary>
    public Task RemoveDataAsync(string category, params string[] keys) => link.Do(new Wire.DataChange { Category = category, Remove = true, Keys = keys });

    /// <summary>Changes the battle data by a line of text: SETBATTLEDATA, REMOVEBATTLEDATA or one of the older commands.</summary>
    public Task SendCommandAsync(string line) => link.Do(new Wire.Command { Line = line?.TrimEnd('\r', '\n')! });

    /// <summary>Asks again for topics. Their present state comes first.</summary>
    public Task SubscribeAsync(Topics topics) => link.Subscribe(topics, off: false);

    /// <summary>Stops topics.</summary>
    public Task UnsubscribeAsync(Topics topics) => link.Subscribe(topics, off: true);

    /// <summary>Sends a mod message to others in the scene. To name agents in one, see <see cref="Battle{TAgent}.Send"/>.</summary>
    /// <returns>False if it was not sent: the link is broken, or 512 KB are waiting their turn.</returns>
    /// <exception cref="ArgumentException">It has no channel, or is too large.</exception>
    public bool Send(string channel, byte[] payload, Recipient to = default, Delivery delivery = Delivery.Reliable, uint tag = 0) =>
        link.SendModMessage(to.Address(channel, payload, delivery, [], tag));

    /// <summary>Says that the scene has loaded, brings the player's own first agents, and starts the view of the others'.</summary>
    /// <param name="handler">Connects the battle to the game.</param>
    /// <param name="agents">The player's own, with the hero first. A spectator has none.</param>
    /// <param name="reserves">How many more the party has to come. A side that has any is not beaten.</param>
    /// <exception cref="InvalidOperationException">The player <see cref="HasEntered"/>.</exception>
    /// <exception cref="ArgumentException">An agent breaks a limit of the protocol. The message names it.</exception>
    public Battle<TAgent> Enter<TAgent>(BattleHandler<TAgent> handler, IEnumerable<TAgent> agents, int reserves = 0) where TAgent : class => Enter(handler, agents, reserves, []);

    /// <summary>Enters with reserves that the server keeps. It calls for them through <see cref="BattleHandler{TAgent}.Muster"/>, as the battle's size allows.</summary>
    /// <param name="handler">Connects the battle to the game.</param>
    /// <param name="agents">Those that are on the field already, with the hero first.</param>
    /// <param name="reserves">The rest of the party, in the order of their coming: 2,048 entries at most.</param>
    /// <exception cref="InvalidOperationException">The player <see cref="HasEntered"/>.</exception>
    /// <exception cref="ArgumentException">An agent or an entry breaks a limit of the protocol.</exception>
    public Battle<TAgent> Enter<TAgent>(BattleHandler<TAgent> handler, IEnumerable<TAgent> agents, IEnumerable<ReserveTroop> reserves) where TAgent : class =>
        Enter(handler, agents, 0, ReserveTroop.ToWire(reserves));

    /// <summary>Takes the place of <see cref="Enter{TAgent}(BattleHandler{TAgent}, IEnumerable{TAgent}, int)">Enter</see> for a restarted game. Every agent is then spawned, and the player's survivors are acquired.</summary>
    /// <exception cref="InvalidOperationException">There is nothing to resume.</exception>
    public Battle<TAgent> Resume<TAgent>(BattleHandler<TAgent> handler) where TAgent : class
    {
        var resumed = new Battle<TAgent>(this, link, handler);
        lock (link.Gate)
        {
            if (link.IsEntered || !link.WasEntered && !link.HasEnded)
            {
                throw new InvalidOperationException("there is nothing to resume; see HasEntered");
            }
            resumed.Resume();
        }
        battle = resumed;
        return resumed;
    }

    /// <summary>Withdraws from the scene, and frees the player for another. Only <see cref="Ended"/> is heard after it, and after that it is not needed. During a break, it takes effect once the link is back.</summary>
    public Task LeaveAsync() => lobby.Leave(link);

    private Battle<TAgent> Enter<TAgent>(BattleHandler<TAgent> handler, IEnumerable<TAgent> agents, int reserves, Wire.Reserve[] troops) where TAgent : class
    {
        if (HasEntered)
        {
            throw new InvalidOperationException("the player has entered already; reinforce, or after a restart resume");
        }
        var entered = new Battle<TAgent>(this, link, handler);
        entered.Enter(agents, reserves, troops);
        battle = entered;
        return entered;
    }
}
