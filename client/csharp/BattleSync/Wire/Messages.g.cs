// Generated from netcode/wire. Do not edit: change that, and run BATTLESYNC_UPDATE=1 go test ./netcode/wire
#nullable enable

namespace BattleSync.Wire;

internal static class Messages
{
    /// <summary>Returns an empty message of a type, or null for a type of a later version.</summary>
    public static Message? Create(uint typeNumber) => typeNumber switch
    {
        1 => new Hello(),
        2 => new Welcome(),
        3 => new Goodbye(),
        10 => new ListPlayers(),
        11 => new Players(),
        12 => new Challenge(),
        13 => new Challenged(),
        14 => new Answer(),
        15 => new Join(),
        16 => new Leave(),
        17 => new Ticket(),
        18 => new Reply(),
        19 => new ChallengeEnded(),
        20 => new Rejoin(),
        21 => new Outcome(),
        22 => new Spectate(),
        23 => new Summoned(),
        24 => new Moved(),
        30 => new Admitted(),
        31 => new Field(),
        32 => new Fielded(),
        33 => new Spawned(),
        34 => new Visuals(),
        35 => new Withdraw(),
        36 => new Removed(),
        37 => new Retreat(),
        38 => new Focus(),
        39 => new Foci(),
        40 => new Member(),
        41 => new Result(),
        42 => new CaughtUp(),
        43 => new Party(),
        44 => new Stage(),
        45 => new Ready(),
        46 => new Resume(),
        47 => new Resumed(),
        48 => new Batch(),
        50 => new Action(),
        51 => new Hit(),
        52 => new Damage(),
        53 => new Correction(),
        54 => new Refusal(),
        55 => new Mount(),
        57 => new Object(),
        58 => new Drop(),
        59 => new PickUp(),
        60 => new Subscribe(),
        61 => new Entry(),
        62 => new ShowItems(),
        63 => new DataChange(),
        64 => new Command(),
        65 => new ModMessage(),
        66 => new Undelivered(),
        70 => new Announce(),
        71 => new Arrived(),
        72 => new Lobby(),
        73 => new Configure(),
        74 => new ReportStatus(),
        75 => new ListReports(),
        76 => new Reports(),
        77 => new JoinGuild(),
        78 => new SetCharacter(),
        79 => new SetBlock(),
        80 => new GetProfile(),
        81 => new Profile(),
        82 => new SetWorld(),
        83 => new ListPlaces(),
        84 => new Places(),
        85 => new Visit(),
        90 => new OpenEncounter(),
        91 => new Encounter(),
        92 => new JoinEncounter(),
        93 => new StartBattle(),
        94 => new EndEncounter(),
        95 => new EncounterEnded(),
        96 => new Approach(),
        97 => new Dialog(),
        98 => new Offer(),
        99 => new Terms(),
        100 => new AcceptOffer(),
        110 => new Loot(),
        111 => new DropLoot(),
        112 => new ClaimLoot(),
        113 => new LootTaken(),
        114 => new Receipt(),
        115 => new Seen(),
        116 => new Award(),
        120 => new Equip(),
        121 => new Work(),
        122 => new Relocate(),
        123 => new Relocated(),
        124 => new Pace(),
        125 => new TimeScale(),
        130 => new Lend(),
        131 => new Proposed(),
        132 => new Consent(),
        133 => new Lent(),
        134 => new CannotSpawn(),
        135 => new Unspawned(),
        136 => new Muster(),
        140 => new GetResult(),
        141 => new Recalled(),
        142 => new OpenMap(),
        143 => new MapOpened(),
        144 => new MapFull(),
        150 => new Share(),
        151 => new Shared(),
        152 => new Fetch(),
        153 => new Pull(),
        154 => new FileBlock(),
        155 => new Fetched(),
        156 => new EndTransfer(),
        _ => null,
    };
}

/// <summary>Hello is a client's first message. With a ticket it opens a scene's connection, and otherwise the lobby's.</summary>
internal sealed record Hello : Message
{
    public uint OldestVersion;
    public uint Version;
    public string[] Capabilities = [];
    public string Name = "";
    public byte[] PasswordProof = [];
    public byte[] Ticket = [];
    /// <summary>Session is the token of an earlier Welcome. Restarted says that the game that had it is gone.</summary>
    public byte[] Session = [];
    public bool Restarted;
    /// <summary>Identity is an HMAC-SHA256 of the server's key under the player's secret. With none, the player is a stranger.</summary>
    public byte[] Identity = [];
    /// <summary>Lobby and Claim are as in an Announce.</summary>
    public string Lobby = "";
    public byte[] Claim = [];
    /// <summary>NextModMessage is the first reliable ModMessage that a client which comes back lacks, counting from 1.</summary>
    public long NextModMessage;
    /// <summary>KeyProof shows the admission key of the join string, as PasswordProof does the password.</summary>
    public byte[] KeyProof = [];
    public Mods Mods = new();

    internal override byte TypeNumber => 1;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref OldestVersion);
        visitor.Value(ref Version);
        visitor.List(ref Capabilities, nameof(Capabilities), 32, 64);
        visitor.Text(ref Name, nameof(Name), 128);
        visitor.Bytes(ref PasswordProof, nameof(PasswordProof), 256);
        visitor.Bytes(ref Ticket, nameof(Ticket), 256);
        visitor.Bytes(ref Session, nameof(Session), 256);
        visitor.Value(ref Restarted);
        visitor.Bytes(ref Identity, nameof(Identity), 256);
        visitor.Text(ref Lobby, nameof(Lobby), 64);
        visitor.Bytes(ref Claim, nameof(Claim), 256);
        visitor.Value(ref NextModMessage);
        visitor.Bytes(ref KeyProof, nameof(KeyProof), 256);
        visitor.Record(ref Mods, nameof(Mods));
    }
}

/// <summary>Welcome accepts a hello to the lobby.</summary>
internal sealed record Welcome : Message
{
    public uint Version;
    public string[] Capabilities = [];
    public uint Client;
    public byte[] Session = [];
    /// <summary>Battle is one that the player may Rejoin, or 0.</summary>
    public uint Battle;
    /// <summary>Resumed means that the server still knew the player, by its session or its identity.</summary>
    public bool Resumed;
    public string Player = "";
    public Arrived Arrived = new();
    /// <summary>TimeoutMs is the silence after which the server takes the link for broken.</summary>
    public uint TimeoutMs;
    /// <summary>ResetToken is in the reset by which the server would say that it has forgotten this connection.</summary>
    public byte[] ResetToken = [];
    /// <summary>Encounter is one with NPC lords that the player is still in, as after a restart of the server, or 0.</summary>
    public uint Encounter;

    internal override byte TypeNumber => 2;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Version);
        visitor.List(ref Capabilities, nameof(Capabilities), 32, 64);
        visitor.Value(ref Client);
        visitor.Bytes(ref Session, nameof(Session), 256);
        visitor.Value(ref Battle);
        visitor.Value(ref Resumed);
        visitor.Text(ref Player, nameof(Player), 64);
        visitor.Record(ref Arrived, nameof(Arrived));
        visitor.Value(ref TimeoutMs);
        visitor.Bytes(ref ResetToken, nameof(ResetToken), 256);
        visitor.Value(ref Encounter);
    }
}

/// <summary>Goodbye is the reason that the server gives when it refuses a hello or closes a connection.</summary>
internal sealed record Goodbye : Message
{
    public string Reason = "";
    /// <summary>for people</summary>
    public string Detail = "";

    internal override byte TypeNumber => 3;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Reason, nameof(Reason), 64);
        visitor.Text(ref Detail, nameof(Detail), 400);
    }
}

/// <summary>ListPlayers asks for Players.</summary>
internal sealed record ListPlayers : Numbered
{
    internal override byte TypeNumber => 10;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
    }
}

/// <summary>Players lists everybody in the lobby.</summary>
internal sealed record Players : Numbered
{
    public Player[] PlayersValue = [];

    internal override byte TypeNumber => 11;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.List(ref PlayersValue, nameof(PlayersValue), 8192, static () => new Player());
    }
}

/// <summary>Challenge asks another player to fight. The reply, a Ticket, waits for that player's Answer.</summary>
internal sealed record Challenge : Numbered
{
    public uint Opponent;
    public string Location = "";

    internal override byte TypeNumber => 12;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Opponent);
        visitor.Text(ref Location, nameof(Location), 64);
    }
}

/// <summary>Challenged tells a player of a challenge.</summary>
internal sealed record Challenged : Message
{
    public uint By;
    public string Name = "";
    public string Location = "";

    internal override byte TypeNumber => 13;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref By);
        visitor.Text(ref Name, nameof(Name), 128);
        visitor.Text(ref Location, nameof(Location), 64);
    }
}

/// <summary>Answer accepts a challenge, for a Ticket, or declines it.</summary>
internal sealed record Answer : Numbered
{
    public uint Challenger;
    public bool Accept;

    internal override byte TypeNumber => 14;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Challenger);
        visitor.Value(ref Accept);
    }
}

/// <summary>Join asks for a Ticket to a side of a battle.</summary>
internal sealed record Join : Numbered
{
    public uint Battle;
    public byte Side;

    internal override byte TypeNumber => 15;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Battle);
        visitor.Value(ref Side);
    }
}

/// <summary>Leave gives up the sender's seat in a Battle, or its Outcome. With no Battle it undoes an Earlier request, whether that is still waiting or has led to a seat.</summary>
internal sealed record Leave : Numbered
{
    public uint Earlier;
    public uint Battle;
    /// <summary>HasResult says that the battle's result has reached the game, which then gets no Receipt for it.</summary>
    public bool HasResult;

    internal override byte TypeNumber => 16;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Earlier);
        visitor.Value(ref Battle);
        visitor.Value(ref HasResult);
    }
}

/// <summary>Ticket admits a player to a scene.</summary>
internal sealed record Ticket : Numbered
{
    public uint Battle;
    public string Scene = "";
    public byte Side;
    /// <summary>Token goes into the hello of the scene's connection.</summary>
    public byte[] Token = [];
    public string Location = "";
    /// <summary>Place is empty for a battle.</summary>
    public string Place = "";
    public bool Spectator;
    /// <summary>Server is the join string of the scene's server, or empty for the one that sent the ticket.</summary>
    public string Server = "";
    /// <summary>Key is that of the battle's result.</summary>
    public string Key = "";

    internal override byte TypeNumber => 17;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Battle);
        visitor.Text(ref Scene, nameof(Scene), 64);
        visitor.Value(ref Side);
        visitor.Bytes(ref Token, nameof(Token), 256);
        visitor.Text(ref Location, nameof(Location), 64);
        visitor.Text(ref Place, nameof(Place), 64);
        visitor.Value(ref Spectator);
        visitor.Text(ref Server, nameof(Server), 400);
        visitor.Text(ref Key, nameof(Key), 64);
    }
}

/// <summary>Reply answers a request that yields nothing, or that is refused.</summary>
internal sealed record Reply : Numbered
{
    /// <summary>empty on success</summary>
    public string Reason = "";
    public string Detail = "";
    /// <summary>Number is what the request made, if anything.</summary>
    public uint Number;

    internal override byte TypeNumber => 18;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Reason, nameof(Reason), 64);
        visitor.Text(ref Detail, nameof(Detail), 400);
        visitor.Value(ref Number);
    }
}

/// <summary>ChallengeEnded tells a player that a challenge can no longer be answered.</summary>
internal sealed record ChallengeEnded : Message
{
    public uint By;

    internal override byte TypeNumber => 19;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref By);
    }
}

/// <summary>Rejoin asks for a new Ticket to the sender's battle or, if that has ended, its Outcome.</summary>
internal sealed record Rejoin : Numbered
{
    public uint Battle;

    internal override byte TypeNumber => 20;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Battle);
    }
}

/// <summary>Outcome is the result of a battle that ended while a player was away. The ticket has no token.</summary>
internal sealed record Outcome : Message
{
    public Ticket Ticket = new();
    public Result Result = new();

    internal override byte TypeNumber => 21;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Record(ref Ticket, nameof(Ticket));
        visitor.Record(ref Result, nameof(Result));
    }
}

/// <summary>Spectate asks for a Ticket to watch a battle, or a place that has visitors.</summary>
internal sealed record Spectate : Numbered
{
    public uint Battle;

    internal override byte TypeNumber => 22;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Battle);
    }
}

/// <summary>Summoned tells a player that it has been given a seat in a battle, which it takes with a Rejoin.</summary>
internal sealed record Summoned : Message
{
    public uint Battle;
    public byte Side;
    public string Location = "";

    internal override byte TypeNumber => 23;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Battle);
        visitor.Value(ref Side);
        visitor.Text(ref Location, nameof(Location), 64);
    }
}

/// <summary>Moved tells a player that its scene has been given to another battle node. A link to any other Server is to be dropped, as if it had broken.</summary>
internal sealed record Moved : Message
{
    public uint Battle;
    /// <summary>Server is as in a Ticket.</summary>
    public string Server = "";

    internal override byte TypeNumber => 24;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Battle);
        visitor.Text(ref Server, nameof(Server), 400);
    }
}

/// <summary>Admitted accepts a hello to a scene.</summary>
internal sealed record Admitted : Message
{
    public byte TickRateHz;
    /// <summary>Tick began when the connection's clock at the server showed ClockMicros.</summary>
    public uint Tick;
    public long ClockMicros;
    /// <summary>BudgetKbps is the most that the client should send. With 0, it sends every sample.</summary>
    public uint BudgetKbps;
    /// <summary>Entered says that the member's roster is there already, so that it must Resume.</summary>
    public bool Entered;
    /// <summary>Data is the battle data, for a client with the BattleDataCapability.</summary>
    public DataChange[] Data = [];
    /// <summary>ModMessages is as in Arrived.</summary>
    public long ModMessages;
    /// <summary>ResetToken is as in Welcome.</summary>
    public byte[] ResetToken = [];

    internal override byte TypeNumber => 30;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref TickRateHz);
        visitor.Value(ref Tick);
        visitor.Value(ref ClockMicros);
        visitor.Value(ref BudgetKbps);
        visitor.Value(ref Entered);
        visitor.List(ref Data, nameof(Data), 1024, static () => new DataChange());
        visitor.Value(ref ModMessages);
        visitor.Bytes(ref ResetToken, nameof(ResetToken), 256);
    }
}

/// <summary>Field brings agents into a battle. A member's first Field is its roster, which may be empty, and makes it a viewer; later ones are waves.</summary>
internal sealed record Field : Message
{
    /// <summary>the client's tag: 0 for the roster, and then counting up</summary>
    public uint Wave;
    public uint Tick;
    /// <summary>Reserves is how many agents the party has still to come.</summary>
    public uint Reserves;
    public Agent[] Agents = [];
    public ushort Party;
    /// <summary>A Lord makes a new NPC party, on a Side.</summary>
    public string Lord = "";
    public byte Side;
    /// <summary>Troops take the place of Reserves, for a new party whose reserves the server is to keep. Muster is the Serial of the one that this answers.</summary>
    public Reserve[] Troops = [];
    public uint Muster;

    internal override byte TypeNumber => 31;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Wave);
        visitor.Value(ref Tick);
        visitor.Value(ref Reserves);
        visitor.List(ref Agents, nameof(Agents), 8192, static () => new Agent());
        visitor.Value(ref Party);
        visitor.Text(ref Lord, nameof(Lord), 64);
        visitor.Value(ref Side);
        visitor.List(ref Troops, nameof(Troops), 2048, static () => new Reserve());
        visitor.Value(ref Muster);
    }
}

/// <summary>Fielded answers a Field. The agent at position i has the index First+i. With a Reason, the whole wave was refused and took no indices.</summary>
internal sealed record Fielded : Message
{
    public uint Wave;
    public uint First;
    public Hole[] Holes = [];
    public string Reason = "";
    public ushort Party;

    internal override byte TypeNumber => 32;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Wave);
        visitor.Value(ref First);
        visitor.List(ref Holes, nameof(Holes), 8192, static () => new Hole());
        visitor.Text(ref Reason, nameof(Reason), 64);
        visitor.Value(ref Party);
    }
}

/// <summary>Spawned announces agents, or brings a viewer's picture of them up to date. No index below Next will be announced for the first time after it.</summary>
internal sealed record Spawned : Message
{
    public uint Next;
    public Spawn[] Agents = [];

    internal override byte TypeNumber => 33;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Next);
        visitor.List(ref Agents, nameof(Agents), 8192, static () => new Spawn());
    }
}

/// <summary>Visuals travel on the bulk stream, in both directions. A client sends them after the Fielded.</summary>
internal sealed record Visuals : Message
{
    public uint Agent;
    public byte[] Data = [];
    /// <summary>Look is the server's number for Data that several agents have, on this connection. With no Data, it stands for the last that bore it.</summary>
    public ushort Look;

    internal override byte TypeNumber => 34;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Agent);
        visitor.Bytes(ref Data, nameof(Data), 16384);
        visitor.Value(ref Look);
    }
}

/// <summary>Withdraw takes the sender's agents off the field.</summary>
internal sealed record Withdraw : Message
{
    public uint[] Agents = [];
    public bool Routed;

    internal override byte TypeNumber => 35;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.List(ref Agents, nameof(Agents), 8192);
        visitor.Value(ref Routed);
    }
}

/// <summary>Removed says that agents have left the battle for good.</summary>
internal sealed record Removed : Message
{
    public byte Fate;
    public uint[] Agents = [];
    /// <summary>Blow felled the one agent. A viewer that has fallen behind does not get it.</summary>
    public Blow? Blow;

    internal override byte TypeNumber => 36;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Fate);
        visitor.List(ref Agents, nameof(Agents), 8192);
        visitor.Optional(ref Blow, nameof(Blow), static () => new Blow());
    }
}

/// <summary>Retreat withdraws all of a party's agents and reserves. Its player stays as a viewer.</summary>
internal sealed record Retreat : Message
{
    public ushort Party;
    public bool Surrender;

    internal override byte TypeNumber => 37;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Party);
        visitor.Value(ref Surrender);
    }
}

/// <summary>Focus says where the sender is looking: at one agent, or else at a point.</summary>
internal sealed record Focus : Message
{
    public bool OnAgent;
    public uint Agent;
    public Point Point;

    internal override byte TypeNumber => 38;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref OnAgent);
        visitor.Value(ref Agent);
        Point.Walk(visitor);
    }
}

/// <summary>Foci tells the owner of many agents roughly where the others are looking, to steer its upload.</summary>
internal sealed record Foci : Message
{
    public Point[] Points = [];

    internal override byte TypeNumber => 39;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.List(ref Points, nameof(Points), 256);
    }
}

/// <summary>Member tells of a member of the battle, at first and whenever its presence changes.</summary>
internal sealed record Member : Message
{
    public uint Id;
    public string Name = "";
    public byte Side;
    public byte Presence;
    /// <summary>Spectator members own nothing.</summary>
    public bool Spectator;
    /// <summary>Stalled means that its game has stopped ticking while its link is up.</summary>
    public bool Stalled;

    internal override byte TypeNumber => 40;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Text(ref Name, nameof(Name), 128);
        visitor.Value(ref Side);
        visitor.Value(ref Presence);
        visitor.Value(ref Spectator);
        visitor.Value(ref Stalled);
    }
}

/// <summary>Result is a battle's outcome, the same for every member.</summary>
internal sealed record Result : Message
{
    /// <summary>Winner is NoSide if both sides were beaten at once.</summary>
    public byte Winner;
    public string Reason = "";
    public Score[] Players = [];
    public Casualties[] Parties = [];
    /// <summary>Unsaved means that the server's disk has not taken it yet. The server keeps trying.</summary>
    public bool Unsaved;
    /// <summary>Objects are those that could be hurt, by ID.</summary>
    public ObjectHealth[] Objects = [];
    /// <summary>Key names it for good.</summary>
    public string Key = "";
    /// <summary>Agents are in the order of their coming. Of a battle that has had more than MaxResultAgents, the later ones are only counted in their Parties.</summary>
    public AgentResult[] Agents = [];

    internal override byte TypeNumber => 41;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Winner);
        visitor.Text(ref Reason, nameof(Reason), 64);
        visitor.List(ref Players, nameof(Players), 512, static () => new Score());
        visitor.List(ref Parties, nameof(Parties), 512, static () => new Casualties());
        visitor.Value(ref Unsaved);
        visitor.List(ref Objects, nameof(Objects), 2048, static () => new ObjectHealth());
        visitor.Text(ref Key, nameof(Key), 64);
        visitor.List(ref Agents, nameof(Agents), 16384, static () => new AgentResult());
    }
}

/// <summary>CaughtUp ends the present state that a viewer gets on entering or resuming, or after it fell behind.</summary>
internal sealed record CaughtUp : Message
{
    public uint ActionsShed;
    public uint HitsMerged;

    internal override byte TypeNumber => 42;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref ActionsShed);
        visitor.Value(ref HitsMerged);
    }
}

/// <summary>Party tells of one roster of agents, at first and whenever its owner or its state changes.</summary>
internal sealed record Party : Message
{
    public ushort Id;
    public byte Side;
    /// <summary>Player is whose party it is, or 0 for an NPC lord's. Name is the player's, or the lord's ID.</summary>
    public uint Player;
    public string Name = "";
    /// <summary>Owner simulates it now; with 0, it stands still. Tenure counts the changes of owner.</summary>
    public uint Owner;
    public uint Tenure;
    public uint Reserves;
    /// <summary>Deploying agents may be placed freely, and can neither hurt nor be hurt.</summary>
    public bool Deploying;
    /// <summary>Gone means that it has left the battle.</summary>
    public bool Gone;

    internal override byte TypeNumber => 43;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref Side);
        visitor.Value(ref Player);
        visitor.Text(ref Name, nameof(Name), 128);
        visitor.Value(ref Owner);
        visitor.Value(ref Tenure);
        visitor.Value(ref Reserves);
        visitor.Value(ref Deploying);
        visitor.Value(ref Gone);
    }
}

/// <summary>Stage tells of the battle as a whole, at first and whenever it changes.</summary>
internal sealed record Stage : Message
{
    public byte Phase;
    public uint Host;
    /// <summary>Each side's leader owns its NPC parties, and may field more.</summary>
    public uint AttackersLeader;
    public uint DefendersLeader;
    /// <summary>Alone means that the scene has one member, which need say only every few seconds where its agents are.</summary>
    public bool Alone;

    internal override byte TypeNumber => 44;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Phase);
        visitor.Value(ref Host);
        visitor.Value(ref AttackersLeader);
        visitor.Value(ref DefendersLeader);
        visitor.Value(ref Alone);
    }
}

/// <summary>Ready says that the sender has deployed.</summary>
internal sealed record Ready : Message
{
    internal override byte TypeNumber => 45;

    internal override void Walk(IFieldVisitor visitor)
    {
    }
}

/// <summary>Resume asks for the present state, on a new connection of a member that has entered.</summary>
internal sealed record Resume : Message
{
    /// <summary>NextWave is the first tag whose Fielded the client lacks.</summary>
    public uint NextWave;
    /// <summary>Known are the agents that it takes to be alive, and Dressed those whose visuals it has.</summary>
    public uint[] Known = [];
    public uint[] Dressed = [];

    internal override byte TypeNumber => 46;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref NextWave);
        visitor.List(ref Known, nameof(Known), 8192);
        visitor.List(ref Dressed, nameof(Dressed), 8192);
    }
}

/// <summary>Resumed follows any missed Fielded, and opens the present state, which a CaughtUp ends.</summary>
internal sealed record Resumed : Message
{
    /// <summary>NextWave is the first tag that the server has not seen.</summary>
    public uint NextWave;

    internal override byte TypeNumber => 47;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref NextWave);
    }
}

/// <summary>Batch is a run of the server's Action and Damage messages, packed into bits. They are a fifth of a battle's traffic as MessagePack, and less than half that in this form.</summary>
internal sealed record Batch : Message
{
    public byte[] Bits = [];

    internal override byte TypeNumber => 48;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Bytes(ref Bits, nameof(Bits), 16767);
    }
}

/// <summary>Action travels in both directions. It animates an agent. A Release also spends a missile: see SpendAmmo.</summary>
internal sealed record Action : Message
{
    public uint Agent;
    public byte Kind;
    public uint Tick;
    /// <summary>Weapon is the slot. A Swing with a slot that the agent does not have is a punch or a kick.</summary>
    public byte Weapon;
    /// <summary>Variant is the game's own: which way the swing goes, or its animation.</summary>
    public ushort Variant;
    public Placement At = new();
    /// <summary>Shot is the sender's number for a Release, counting up from 1. Viewers do not get it.</summary>
    public uint Shot;
    /// <summary>Object is the siege engine that the agent works, in place of a Weapon.</summary>
    public uint Object;
    /// <summary>Unplaced means that the server has left At out, since the agent's movement says the same.</summary>
    public bool Unplaced;
    /// <summary>Launch is how a Release's missile set off.</summary>
    public Launch Launch = new();
    /// <summary>ViewLagTicks is as for a Hit. Viewers do not get it.</summary>
    public byte ViewLagTicks;

    internal override byte TypeNumber => 50;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Agent);
        visitor.Value(ref Kind);
        visitor.Value(ref Tick);
        visitor.Value(ref Weapon);
        visitor.Value(ref Variant);
        visitor.Inline(ref At, nameof(At));
        visitor.Value(ref Shot);
        visitor.Value(ref Object);
        visitor.Value(ref Unplaced);
        visitor.Record(ref Launch, nameof(Launch));
        visitor.Value(ref ViewLagTicks);
    }
}

/// <summary>Hit claims a change of health.</summary>
internal sealed record Hit : Message
{
    /// <summary>Claim is the sender's number for it, above 0. The verdict bears the same.</summary>
    public uint Claim;
    public uint Attacker;
    public uint Victim;
    public int Damage;
    public uint Tick;
    /// <summary>ViewLagTicks is how far in the past the sender was showing others' agents.</summary>
    public byte ViewLagTicks;
    public byte Kind;
    /// <summary>Shot is the Release that a Missile or an Area hit comes from.</summary>
    public uint Shot;
    /// <summary>Shield is one more than the slot of the victim's shield that took the blow, or 0.</summary>
    public byte Shield;
    /// <summary>Wounds means that if the blow fells the victim, it is wounded and not killed.</summary>
    public bool Wounds;
    /// <summary>Object is what was hit, in place of a Victim.</summary>
    public uint Object;
    /// <summary>Impact is where an Area hit's missile landed. Unless it is all zeros, it is where the sender showed the target of a Missile hit, and where the attacker stood in any other attack.</summary>
    public Point Impact;
    /// <summary>Weapon is one more than the slot that a Melee or a Passive hit was made with, and Engine the object that stands in for one. With neither, it is that of the attacker's latest Swing or, failing that, its strongest.</summary>
    public byte Weapon;
    public uint Engine;
    public Effect Effect = new();
    /// <summary>VictimDeck is 1 if the sender showed the victim in the scene, one more than a deck's number if on that deck, or 0 if it does not say.</summary>
    public ushort VictimDeck;

    internal override byte TypeNumber => 51;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Claim);
        visitor.Value(ref Attacker);
        visitor.Value(ref Victim);
        visitor.Value(ref Damage);
        visitor.Value(ref Tick);
        visitor.Value(ref ViewLagTicks);
        visitor.Value(ref Kind);
        visitor.Value(ref Shot);
        visitor.Value(ref Shield);
        visitor.Value(ref Wounds);
        visitor.Value(ref Object);
        Impact.Walk(visitor);
        visitor.Value(ref Weapon);
        visitor.Value(ref Engine);
        visitor.Record(ref Effect, nameof(Effect));
        visitor.Value(ref VictimDeck);
    }
}

/// <summary>Damage is an accepted hit. Health is that of the Object, the Shield or else the Victim, for whom at 0 a Removed follows.</summary>
internal sealed record Damage : Message
{
    public uint Attacker;
    public uint Victim;
    public int DamageValue;
    public int Health;
    /// <summary>0 except to the sender</summary>
    public uint Claim;
    public byte Kind;
    public byte Shield;
    public uint Object;
    public uint Tick;
    /// <summary>Effect has only its first three fields for a viewer who is looking far from the victim.</summary>
    public Effect Effect = new();

    internal override byte TypeNumber => 52;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Attacker);
        visitor.Value(ref Victim);
        visitor.Value(ref DamageValue);
        visitor.Value(ref Health);
        visitor.Value(ref Claim);
        visitor.Value(ref Kind);
        visitor.Value(ref Shield);
        visitor.Value(ref Object);
        visitor.Value(ref Tick);
        visitor.Record(ref Effect, nameof(Effect));
    }
}

/// <summary>Correction sends an agent back to its last accepted position. Until the owner's samples bear the new Epoch they are ignored.</summary>
internal sealed record Correction : Message
{
    public uint Agent;
    public byte Epoch;
    public Placement To = new();
    /// <summary>of the refused sample</summary>
    public uint Tick;
    public string Reason = "";
    public double Value;
    public double Limit;

    internal override byte TypeNumber => 53;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Agent);
        visitor.Value(ref Epoch);
        visitor.Inline(ref To, nameof(To));
        visitor.Value(ref Tick);
        visitor.Text(ref Reason, nameof(Reason), 64);
        visitor.Float(ref Value, nameof(Value));
        visitor.Float(ref Limit, nameof(Limit));
    }
}

/// <summary>Refusal tells a sender that it broke a rule: Value was measured, and Limit allowed.</summary>
internal sealed record Refusal : Message
{
    public byte Subject;
    public uint Agent;
    /// <summary>a hit's claim, an action's variant, an object's ID, a drop's tag, a pick-up's drop, or an equip's slot</summary>
    public uint Claim;
    public uint Tick;
    public string Reason = "";
    public double Value;
    public double Limit;
    /// <summary>Observed means that the server let it pass, since it only observes.</summary>
    public bool Observed;

    internal override byte TypeNumber => 54;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Subject);
        visitor.Value(ref Agent);
        visitor.Value(ref Claim);
        visitor.Value(ref Tick);
        visitor.Text(ref Reason, nameof(Reason), 64);
        visitor.Float(ref Value, nameof(Value));
        visitor.Float(ref Limit, nameof(Limit));
        visitor.Value(ref Observed);
    }
}

/// <summary>Mount travels in both directions: a rider gets on or off a horse.</summary>
internal sealed record Mount : Message
{
    public uint Rider;
    public uint Horse;
    public bool On;
    public uint Tick;
    /// <summary>ViewLagTicks is as for a Hit.</summary>
    public byte ViewLagTicks;
    /// <summary>Party is the horse's from now on. The server fills it in.</summary>
    public ushort Party;
    /// <summary>Thrown means that a blow took the rider off, whatever his owner has asked for. A client may say so just after its claim of that blow.</summary>
    public bool Thrown;
    /// <summary>Loan is the horse's from now on, like its Party.</summary>
    public Loan Loan = new();

    internal override byte TypeNumber => 55;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Rider);
        visitor.Value(ref Horse);
        visitor.Value(ref On);
        visitor.Value(ref Tick);
        visitor.Value(ref ViewLagTicks);
        visitor.Value(ref Party);
        visitor.Value(ref Thrown);
        visitor.Record(ref Loan, nameof(Loan));
    }
}

/// <summary>Object travels in both directions. The first of an ID creates it; later ones, from its owner, change its party, pose and state, or remove it.</summary>
internal sealed record Object : Message
{
    public uint Id;
    /// <summary>Party's owner owns the object while nobody works it, or the host if it has none.</summary>
    public ushort Party;
    public Point Position;
    public byte[] State = [];
    public bool Removed;
    /// <summary>RadiusM is how far from its position it can be struck, worked or stood on.</summary>
    public byte RadiusM;
    /// <summary>MaxHealth is 0 if it cannot be hurt. In a new object, a Health of 0 is full, and one below 0 is none.</summary>
    public int MaxHealth;
    public int Health;
    public Weapon Weapon = new();
    /// <summary>Rotation is its yaw, pitch and roll, in the steps of the movement stream.</summary>
    public Point Rotation;
    /// <summary>Carries lets agents stand on it, and puts it under a speed limit.</summary>
    public bool Carries;
    /// <summary>Tick is that of the Position and the Rotation. Streamed leaves those to the movement stream, where the receiver has that.</summary>
    public uint Tick;
    public bool Streamed;
    /// <summary>Number names it in the movement stream. The server fills in this and the rest.</summary>
    public ushort Number;
    /// <summary>Owner simulates it now, and Tenure counts the changes of owner. Worked means that the Owner has claimed it.</summary>
    public uint Owner;
    public uint Tenure;
    public bool Worked;

    internal override byte TypeNumber => 57;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref Party);
        Position.Walk(visitor);
        visitor.Bytes(ref State, nameof(State), 1024);
        visitor.Value(ref Removed);
        visitor.Value(ref RadiusM);
        visitor.Value(ref MaxHealth);
        visitor.Value(ref Health);
        visitor.Record(ref Weapon, nameof(Weapon));
        Rotation.Walk(visitor);
        visitor.Value(ref Carries);
        visitor.Value(ref Tick);
        visitor.Value(ref Streamed);
        visitor.Value(ref Number);
        visitor.Value(ref Owner);
        visitor.Value(ref Tenure);
        visitor.Value(ref Worked);
    }
}

/// <summary>Drop travels in both directions: something lies on the ground of a scene. The server fills in ID and By.</summary>
internal sealed record Drop : Message
{
    public uint Id;
    public uint By;
    /// <summary>Tag is the sender's own number for it, which a Refusal bears as its Claim.</summary>
    public uint Tag;
    /// <summary>Position is on a deck if the agent was. The server tells of the drop again when that deck is removed.</summary>
    public Point Position;
    /// <summary>Slot is one more than the slot of Agent that it leaves, or 0. The server then fills in the Weapon.</summary>
    public byte Slot;
    public uint Agent;
    public Weapon Weapon = new();
    public string Item = "";
    public byte[] Data = [];

    internal override byte TypeNumber => 58;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref By);
        visitor.Value(ref Tag);
        Position.Walk(visitor);
        visitor.Value(ref Slot);
        visitor.Value(ref Agent);
        visitor.Record(ref Weapon, nameof(Weapon));
        visitor.Text(ref Item, nameof(Item), 64);
        visitor.Bytes(ref Data, nameof(Data), 512);
    }
}

/// <summary>PickUp travels in both directions: a claim to a Drop, and the news of the one that won. The server fills in By, which is 0 for a drop that has made room for newer ones.</summary>
internal sealed record PickUp : Message
{
    public uint Id;
    public uint By;
    public uint Agent;
    /// <summary>Slot is where a weapon goes, in place of what was there.</summary>
    public byte Slot;
    public uint Tick;

    internal override byte TypeNumber => 59;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref By);
        visitor.Value(ref Agent);
        visitor.Value(ref Slot);
        visitor.Value(ref Tick);
    }
}

/// <summary>Subscribe starts or, with Off, stops the news of a node of the tree and of all below it. The Reply follows the present state.</summary>
internal sealed record Subscribe : Numbered
{
    public string Path = "";
    public bool Off;

    internal override byte TypeNumber => 60;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Path, nameof(Path), 400);
        visitor.Value(ref Off);
    }
}

/// <summary>Entry is a leaf of the tree as it is now. Unless it is Gone, one of the other fields is set.</summary>
internal sealed record Entry : Message
{
    public string Path = "";
    public bool Gone;
    public Player? Player;
    public EncounterInfo? Encounter;
    public BattleInfo? Battle;
    public PlaceInfo? Place;
    public Items? Items;
    public LobbyInfo? Lobby;

    internal override byte TypeNumber => 61;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Path, nameof(Path), 400);
        visitor.Value(ref Gone);
        visitor.Optional(ref Player, nameof(Player), static () => new Player());
        visitor.Optional(ref Encounter, nameof(Encounter), static () => new EncounterInfo());
        visitor.Optional(ref Battle, nameof(Battle), static () => new BattleInfo());
        visitor.Optional(ref Place, nameof(Place), static () => new PlaceInfo());
        visitor.Optional(ref Items, nameof(Items), static () => new Items());
        visitor.Optional(ref Lobby, nameof(Lobby), static () => new LobbyInfo());
    }
}

/// <summary>ShowItems replaces the sender's Items.</summary>
internal sealed record ShowItems : Numbered
{
    public Pair[] Shown = [];

    internal override byte TypeNumber => 62;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.List(ref Shown, nameof(Shown), 16, static () => new Pair());
    }
}

/// <summary>DataChange travels in both directions: the host's request, and the news of it. It sets Pairs or, with Remove, removes Keys, and with no Keys the whole category.</summary>
internal sealed record DataChange : Numbered
{
    public string Category = "";
    public Pair[] Pairs = [];
    public bool Remove;
    public string[] Keys = [];

    internal override byte TypeNumber => 63;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Category, nameof(Category), 64);
        visitor.List(ref Pairs, nameof(Pairs), 1024, static () => new Pair());
        visitor.Value(ref Remove);
        visitor.List(ref Keys, nameof(Keys), 1024, 128);
    }
}

/// <summary>Command is a DataChange as a line of text, in both directions.</summary>
internal sealed record Command : Numbered
{
    public string Line = "";

    internal override byte TypeNumber => 64;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Line, nameof(Line), 65536, allowTabs: true);
    }
}

/// <summary>ModMessage travels in both directions, in a lobby or a scene. The server fills in From.</summary>
internal sealed record ModMessage : Message
{
    public string Channel = "";
    public byte[] Payload = [];
    public uint From;
    public byte To;
    public uint Player;
    /// <summary>Agents are converted to each receiver's indices.</summary>
    public uint[] Agents = [];
    public bool Unreliable;
    /// <summary>Tag is the sender's name for it, which only an Undelivered bears.</summary>
    public uint Tag;

    internal override byte TypeNumber => 65;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Channel, nameof(Channel), 64);
        visitor.Bytes(ref Payload, nameof(Payload), 16384);
        visitor.Value(ref From);
        visitor.Value(ref To);
        visitor.Value(ref Player);
        visitor.List(ref Agents, nameof(Agents), 2048);
        visitor.Value(ref Unreliable);
        visitor.Value(ref Tag);
    }
}

/// <summary>Undelivered tells the sender of a ModMessage that a Player, or with 0 everybody, did not get it.</summary>
internal sealed record Undelivered : Message
{
    public string Channel = "";
    public uint Player;
    public string Reason = "";
    public uint Tag;

    internal override byte TypeNumber => 66;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Channel, nameof(Channel), 64);
        visitor.Value(ref Player);
        visitor.Text(ref Reason, nameof(Reason), 64);
        visitor.Value(ref Tag);
    }
}

/// <summary>Announce moves the sender to the lobby of an invite code, for an Arrived.</summary>
internal sealed record Announce : Numbered
{
    public string Code = "";
    /// <summary>Claim is that of an earlier Arrived there, if any.</summary>
    public byte[] Claim = [];

    internal override byte TypeNumber => 70;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Code, nameof(Code), 64);
        visitor.Bytes(ref Claim, nameof(Claim), 256);
    }
}

/// <summary>Arrived is a lobby as the player finds it.</summary>
internal sealed record Arrived : Numbered
{
    public Lobby Lobby = new();
    public byte[] Claim = [];
    public Loot[] Loot = [];
    /// <summary>ModMessages counts the reliable ModMessages that the player has been sent.</summary>
    public long ModMessages;

    internal override byte TypeNumber => 71;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Record(ref Lobby, nameof(Lobby));
        visitor.Bytes(ref Claim, nameof(Claim), 256);
        visitor.List(ref Loot, nameof(Loot), 128, static () => new Loot());
        visitor.Value(ref ModMessages);
    }
}

/// <summary>Lobby tells of one co-op campaign, whenever its settings or its owner change.</summary>
internal sealed record Lobby : Message
{
    public string Code = "";
    public LobbySettings LobbySettings = new();
    public uint Owner;
    /// <summary>OwnerSinceMs is the timestamp of the owner's claim, in Unix time.</summary>
    public long OwnerSinceMs;
    /// <summary>OwnerLeft is the owner before, if the present one took over because that one left.</summary>
    public uint OwnerLeft;

    internal override byte TypeNumber => 72;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Code, nameof(Code), 64);
        visitor.Record(ref LobbySettings, nameof(LobbySettings));
        visitor.Value(ref Owner);
        visitor.Value(ref OwnerSinceMs);
        visitor.Value(ref OwnerLeft);
    }
}

/// <summary>Configure changes the settings of the sender's lobby.</summary>
internal sealed record Configure : Numbered
{
    public LobbySettings LobbySettings = new();

    internal override byte TypeNumber => 73;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Record(ref LobbySettings, nameof(LobbySettings));
    }
}

/// <summary>ReportStatus stores a line about how the campaign stands.</summary>
internal sealed record ReportStatus : Numbered
{
    public string Text = "";

    internal override byte TypeNumber => 74;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Text, nameof(Text), 1024);
    }
}

/// <summary>ListReports asks for Reports.</summary>
internal sealed record ListReports : Numbered
{
    internal override byte TypeNumber => 75;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
    }
}

/// <summary>Reports lists a lobby's latest, oldest first.</summary>
internal sealed record Reports : Numbered
{
    public Report[] ReportsValue = [];

    internal override byte TypeNumber => 76;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.List(ref ReportsValue, nameof(ReportsValue), 16, static () => new Report());
    }
}

/// <summary>JoinGuild makes the sender a member of a guild, founding it if need be, or with Leave, no longer one.</summary>
internal sealed record JoinGuild : Numbered
{
    public string Name = "";
    public string Key = "";
    public bool Leave;

    internal override byte TypeNumber => 77;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Name, nameof(Name), 64);
        visitor.Text(ref Key, nameof(Key), 64);
        visitor.Value(ref Leave);
    }
}

/// <summary>SetCharacter stores what other players get of the sender when they meet.</summary>
internal sealed record SetCharacter : Numbered
{
    public byte[] Data = [];

    internal override byte TypeNumber => 78;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Bytes(ref Data, nameof(Data), 16384);
    }
}

/// <summary>SetBlock blocks a player, or lifts the block.</summary>
internal sealed record SetBlock : Numbered
{
    public string Player = "";
    public bool Blocked;

    internal override byte TypeNumber => 79;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Player, nameof(Player), 64);
        visitor.Value(ref Blocked);
    }
}

/// <summary>GetProfile asks for the sender's Profile.</summary>
internal sealed record GetProfile : Numbered
{
    internal override byte TypeNumber => 80;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
    }
}

/// <summary>Profile is what the server keeps of a player.</summary>
internal sealed record Profile : Numbered
{
    public byte[] Character = [];
    public string[] Blocked = [];
    public string[] Guilds = [];

    internal override byte TypeNumber => 81;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Bytes(ref Character, nameof(Character), 16384);
        visitor.List(ref Blocked, nameof(Blocked), 256, 64);
        visitor.List(ref Guilds, nameof(Guilds), 8, 64);
    }
}

/// <summary>SetWorld replaces the lobby's World. An empty one brings the server's back.</summary>
internal sealed record SetWorld : Numbered
{
    public World World = new();

    internal override byte TypeNumber => 82;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Record(ref World, nameof(World));
    }
}

/// <summary>ListPlaces asks for Places.</summary>
internal sealed record ListPlaces : Numbered
{
    internal override byte TypeNumber => 83;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
    }
}

/// <summary>Places lists the places of the lobby's world.</summary>
internal sealed record Places : Numbered
{
    public PlaceInfo[] PlacesValue = [];

    internal override byte TypeNumber => 84;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.List(ref PlacesValue, nameof(PlacesValue), 4096, static () => new PlaceInfo());
    }
}

/// <summary>Visit asks for a Ticket to a place.</summary>
internal sealed record Visit : Numbered
{
    public string Location = "";
    public string Place = "";

    internal override byte TypeNumber => 85;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Location, nameof(Location), 64);
        visitor.Text(ref Place, nameof(Place), 64);
    }
}

/// <summary>OpenEncounter asks for an Encounter with NPC parties.</summary>
internal sealed record OpenEncounter : Numbered
{
    public Meeting Meeting = new();
    /// <summary>Armies are fielded when the battle's deployment begins. Their lords are engaged, like those of the Meeting.</summary>
    public LordsArmy[] Armies = [];
    /// <summary>BattleSize is the men that reserves may fill the field up to, or 0 for the most.</summary>
    public ushort BattleSize;

    internal override byte TypeNumber => 90;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Record(ref Meeting, nameof(Meeting));
        visitor.List(ref Armies, nameof(Armies), 32, static () => new LordsArmy());
        visitor.Value(ref BattleSize);
    }
}

/// <summary>Encounter answers OpenEncounter, and tells those in it whenever somebody comes or goes.</summary>
internal sealed record Encounter : Numbered
{
    public EncounterInfo Info = new();

    internal override byte TypeNumber => 91;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Record(ref Info, nameof(Info));
    }
}

/// <summary>JoinEncounter asks for a Ticket, which waits until the opener starts. With no Encounter, the Lords find it.</summary>
internal sealed record JoinEncounter : Numbered
{
    public uint Encounter;
    public byte Side;
    public string[] Lords = [];

    internal override byte TypeNumber => 92;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Encounter);
        visitor.Value(ref Side);
        visitor.List(ref Lords, nameof(Lords), 32, 64);
    }
}

/// <summary>StartBattle asks for a Ticket to the battle of the sender's encounter, which it must have opened unless it is a dialog.</summary>
internal sealed record StartBattle : Numbered
{
    internal override byte TypeNumber => 93;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
    }
}

/// <summary>EndEncounter cancels the sender's encounter or dialog, or takes it out of one that it waits in.</summary>
internal sealed record EndEncounter : Numbered
{
    internal override byte TypeNumber => 94;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
    }
}

/// <summary>EncounterEnded tells a player that its encounter or dialog is over. With a Battle, the player has a seat there.</summary>
internal sealed record EncounterEnded : Message
{
    public uint Id;
    public string Reason = "";
    public uint Battle;

    internal override byte TypeNumber => 95;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Text(ref Reason, nameof(Reason), 64);
        visitor.Value(ref Battle);
    }
}

/// <summary>Approach opens a Dialog with another player.</summary>
internal sealed record Approach : Numbered
{
    public uint Player;
    public string Location = "";
    public string Terrain = "";

    internal override byte TypeNumber => 96;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Player);
        visitor.Text(ref Location, nameof(Location), 64);
        visitor.Text(ref Terrain, nameof(Terrain), 64);
    }
}

/// <summary>Dialog tells each of two players who have met about the other.</summary>
internal sealed record Dialog : Numbered
{
    public uint Id;
    public uint With;
    public string Name = "";
    public byte[] Character = [];
    public string Location = "";
    public string[] Options = [];

    internal override byte TypeNumber => 97;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Id);
        visitor.Value(ref With);
        visitor.Text(ref Name, nameof(Name), 128);
        visitor.Bytes(ref Character, nameof(Character), 16384);
        visitor.Text(ref Location, nameof(Location), 64);
        visitor.List(ref Options, nameof(Options), 32, 64);
    }
}

/// <summary>Offer puts new Terms on the table of the sender's dialog.</summary>
internal sealed record Offer : Numbered
{
    public byte[] Give = [];
    public byte[] Get = [];

    internal override byte TypeNumber => 98;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Bytes(ref Give, nameof(Give), 8192);
        visitor.Bytes(ref Get, nameof(Get), 8192);
    }
}

/// <summary>Terms are what is on the table, as the receiver sees it. They come with each offer and each acceptance.</summary>
internal sealed record Terms : Numbered
{
    public uint Offer;
    public uint By;
    public byte[] Give = [];
    public byte[] Get = [];
    public bool YouAccepted;
    public bool TheyAccepted;

    internal override byte TypeNumber => 99;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Offer);
        visitor.Value(ref By);
        visitor.Bytes(ref Give, nameof(Give), 8192);
        visitor.Bytes(ref Get, nameof(Get), 8192);
        visitor.Value(ref YouAccepted);
        visitor.Value(ref TheyAccepted);
    }
}

/// <summary>AcceptOffer accepts terms, if they are still on the table.</summary>
internal sealed record AcceptOffer : Numbered
{
    public uint Offer;

    internal override byte TypeNumber => 100;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Offer);
    }
}

/// <summary>Loot is something on the campaign map that the first to claim gets. It announces itself.</summary>
internal sealed record Loot : Message
{
    public uint Id;
    public uint By;
    public string Item = "";
    public byte[] Data = [];

    internal override byte TypeNumber => 110;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref By);
        visitor.Text(ref Item, nameof(Item), 64);
        visitor.Bytes(ref Data, nameof(Data), 512);
    }
}

/// <summary>DropLoot announces loot to the lobby. The Reply has its ID.</summary>
internal sealed record DropLoot : Numbered
{
    public string Item = "";
    public byte[] Data = [];

    internal override byte TypeNumber => 111;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Item, nameof(Item), 64);
        visitor.Bytes(ref Data, nameof(Data), 512);
    }
}

/// <summary>ClaimLoot wins a Receipt for loot, unless another claim came first.</summary>
internal sealed record ClaimLoot : Numbered
{
    public uint Id;

    internal override byte TypeNumber => 112;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Id);
    }
}

/// <summary>LootTaken tells the others who won it, or with By 0 that it has perished.</summary>
internal sealed record LootTaken : Message
{
    public uint Id;
    public uint By;

    internal override byte TypeNumber => 113;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref By);
    }
}

/// <summary>Receipt is a concluded trade, Loot that was won, or the Result of a battle whose end the player missed. It comes again with each connection until it is Seen.</summary>
internal sealed record Receipt : Message
{
    /// <summary>Serial is the same for both sides of a trade, and for nothing else.</summary>
    public long Serial;
    public string Lobby = "";
    public string With = "";
    public byte[] Gave = [];
    public byte[] Got = [];
    public Loot? Loot;
    public Result? Result;

    internal override byte TypeNumber => 114;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Serial);
        visitor.Text(ref Lobby, nameof(Lobby), 64);
        visitor.Text(ref With, nameof(With), 64);
        visitor.Bytes(ref Gave, nameof(Gave), 8192);
        visitor.Bytes(ref Got, nameof(Got), 8192);
        visitor.Optional(ref Loot, nameof(Loot), static () => new Loot());
        visitor.Optional(ref Result, nameof(Result), static () => new Result());
    }
}

/// <summary>Seen says that a Receipt has reached the game. It has no reply.</summary>
internal sealed record Seen : Message
{
    public long Serial;

    internal override byte TypeNumber => 115;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Serial);
    }
}

/// <summary>Award travels in both directions: one player honours another before the lobby. The server fills in From.</summary>
internal sealed record Award : Numbered
{
    public uint From;
    public uint To;
    public string Name = "";
    public string Note = "";

    internal override byte TypeNumber => 116;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref From);
        visitor.Value(ref To);
        visitor.Text(ref Name, nameof(Name), 64);
        visitor.Text(ref Note, nameof(Note), 400);
    }
}

/// <summary>Equip travels in both directions: an agent has another weapon in a slot, or none. A shield that is the same item keeps its health.</summary>
internal sealed record Equip : Message
{
    public uint Agent;
    public byte Slot;
    public Weapon Weapon = new();

    internal override byte TypeNumber => 120;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Agent);
        visitor.Value(ref Slot);
        visitor.Record(ref Weapon, nameof(Weapon));
    }
}

/// <summary>Work claims an object for the sender, whose Agent stands by it, or with Stop gives it up. A claim that wins is answered by the Object.</summary>
internal sealed record Work : Message
{
    public uint Object;
    public uint Agent;
    public uint Tick;
    /// <summary>ViewLagTicks is as for a Hit.</summary>
    public byte ViewLagTicks;
    public bool Stop;

    internal override byte TypeNumber => 121;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Object);
        visitor.Value(ref Agent);
        visitor.Value(ref Tick);
        visitor.Value(ref ViewLagTicks);
        visitor.Value(ref Stop);
    }
}

/// <summary>Relocate asks to put the sender's agents elsewhere. Until the Relocated comes, it sends no samples of them.</summary>
internal sealed record Relocate : Message
{
    public uint Tick;
    public Spot[] Spots = [];

    internal override byte TypeNumber => 122;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Tick);
        visitor.List(ref Spots, nameof(Spots), 8192, static () => new Spot());
    }
}

/// <summary>Relocated answers a Relocate. An agent that is no longer the sender's is in neither list.</summary>
internal sealed record Relocated : Message
{
    public Grant[] Granted = [];
    public Correction[] Refused = [];

    internal override byte TypeNumber => 123;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.List(ref Granted, nameof(Granted), 8192, static () => new Grant());
        visitor.List(ref Refused, nameof(Refused), 8192, static () => new Correction());
    }
}

/// <summary>Pace is how a member's game stands with time. The client sends it whenever it changes, and after a Resume.</summary>
internal sealed record Pace : Message
{
    /// <summary>Percent is the time scale that the game asks for; 0 is a pause.</summary>
    public ushort Percent;
    /// <summary>Heard is the Serial of the latest TimeScale that the game has been given.</summary>
    public uint Heard;
    /// <summary>Stalled means that the game has stopped ticking, though time runs.</summary>
    public bool Stalled;

    internal override byte TypeNumber => 124;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Percent);
        visitor.Value(ref Heard);
        visitor.Value(ref Stalled);
    }
}

/// <summary>TimeScale tells how fast battle time runs, whenever that or a wish changes. Until the first, it runs at NormalPercent.</summary>
internal sealed record TimeScale : Message
{
    /// <summary>Serial counts up from 1.</summary>
    public uint Serial;
    public ushort Percent;
    /// <summary>Limited means a pause that the server will end at the tick Until.</summary>
    public bool Limited;
    public uint Until;
    public Wish[] Wishes = [];

    internal override byte TypeNumber => 125;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Serial);
        visitor.Value(ref Percent);
        visitor.Value(ref Limited);
        visitor.Value(ref Until);
        visitor.List(ref Wishes, nameof(Wishes), 256, static () => new Wish());
    }
}

/// <summary>Lend has another member simulate agents or, with no To, gives them back to their party's owner. With no Agents, it means all of a Party and its later waves. A player's own troops are first Proposed, and the Reply waits for the Consent.</summary>
internal sealed record Lend : Numbered
{
    public uint To;
    public ushort Party;
    public uint[] Agents = [];
    /// <summary>Evenly spreads an NPC Party over the players' games.</summary>
    public bool Evenly;

    internal override byte TypeNumber => 130;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref To);
        visitor.Value(ref Party);
        visitor.List(ref Agents, nameof(Agents), 8192);
        visitor.Value(ref Evenly);
    }
}

/// <summary>Proposed asks a member to take an ally's agents on. It is void after a break, and once it has come again as Ended.</summary>
internal sealed record Proposed : Message
{
    public uint Serial;
    public uint From;
    public uint[] Agents = [];
    public bool Ended;

    internal override byte TypeNumber => 131;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Serial);
        visitor.Value(ref From);
        visitor.List(ref Agents, nameof(Agents), 8192);
        visitor.Value(ref Ended);
    }
}

/// <summary>Consent answers what was Proposed.</summary>
internal sealed record Consent : Message
{
    public uint Serial;
    public bool Accept;

    internal override byte TypeNumber => 132;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Serial);
        visitor.Value(ref Accept);
    }
}

/// <summary>Lent says that agents have another Loan.</summary>
internal sealed record Lent : Message
{
    public Loan Loan = new();
    public uint[] Agents = [];

    internal override byte TypeNumber => 133;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Record(ref Loan, nameof(Loan));
        visitor.List(ref Agents, nameof(Agents), 8192);
    }
}

/// <summary>CannotSpawn says that the sender's game was unable to create agents.</summary>
internal sealed record CannotSpawn : Message
{
    public uint[] Agents = [];

    internal override byte TypeNumber => 134;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.List(ref Agents, nameof(Agents), 8192);
    }
}

/// <summary>Unspawned tells the sender of a CannotSpawn, and the owner, what has become of the agents of one Troop.</summary>
internal sealed record Unspawned : Message
{
    public uint By;
    public string Troop = "";
    /// <summary>Of the Count, so many were Withdrawn.</summary>
    public uint Count;
    public uint Withdrawn;

    internal override byte TypeNumber => 135;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref By);
        visitor.Text(ref Troop, nameof(Troop), 64);
        visitor.Value(ref Count);
        visitor.Value(ref Withdrawn);
    }
}

/// <summary>Muster tells a party's owner to bring these men of its reserves now, in one Field that bears the Serial. It comes again on a new connection until it is answered.</summary>
internal sealed record Muster : Message
{
    public ushort Party;
    public uint Serial;
    public Reserve[] Troops = [];

    internal override byte TypeNumber => 136;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Party);
        visitor.Value(ref Serial);
        visitor.List(ref Troops, nameof(Troops), 8192, static () => new Reserve());
    }
}

/// <summary>GetResult asks for the result of a battle that the sender has fought in.</summary>
internal sealed record GetResult : Numbered
{
    public string Key = "";

    internal override byte TypeNumber => 140;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Text(ref Key, nameof(Key), 64);
    }
}

/// <summary>Recalled answers it, on the bulk stream.</summary>
internal sealed record Recalled : Numbered
{
    public Result Result = new();

    internal override byte TypeNumber => 141;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Record(ref Result, nameof(Result));
    }
}

/// <summary>OpenMap asks for MapOpened. From then on, the lobby's connection has a movement stream in both directions, with a party for each agent.</summary>
internal sealed record OpenMap : Numbered
{
    internal override byte TypeNumber => 142;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
    }
}

/// <summary>MapOpened has the map's clock, which runs at MapTickRateHz.</summary>
internal sealed record MapOpened : Numbered
{
    /// <summary>Tick began when the connection's clock at the server showed ClockMicros.</summary>
    public uint Tick;
    public long ClockMicros;

    internal override byte TypeNumber => 143;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Value(ref Tick);
        visitor.Value(ref ClockMicros);
    }
}

/// <summary>MapFull says once that the server has no room for all of the parties that this client publishes.</summary>
internal sealed record MapFull : Message
{
    internal override byte TypeNumber => 144;

    internal override void Walk(IFieldVisitor visitor)
    {
    }
}

/// <summary>Share offers a file to others in the lobby. Its sender says it again on each new connection, with those who have yet to finish.</summary>
internal sealed record Share : Numbered
{
    public FileInfo File = new();
    public uint[] To = [];

    internal override byte TypeNumber => 150;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Request);
        visitor.Record(ref File, nameof(File));
        visitor.List(ref To, nameof(To), 64);
    }
}

/// <summary>Shared tells a receiver of a file, at first and on each new connection. It answers with a Fetch that Begins, or an EndTransfer.</summary>
internal sealed record Shared : Message
{
    public uint From;
    public string Name = "";
    public FileInfo File = new();

    internal override byte TypeNumber => 151;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref From);
        visitor.Text(ref Name, nameof(Name), 128);
        visitor.Record(ref File, nameof(File));
    }
}

/// <summary>Fetch says how many blocks a receiver has stored. The server sends up to TransferWindow more.</summary>
internal sealed record Fetch : Message
{
    public uint From;
    public uint Id;
    public uint Stored;
    /// <summary>Begins has the server start from there.</summary>
    public bool Begins;

    internal override byte TypeNumber => 152;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref From);
        visitor.Value(ref Id);
        visitor.Value(ref Stored);
        visitor.Value(ref Begins);
    }
}

/// <summary>Pull asks a file's sender for blocks.</summary>
internal sealed record Pull : Message
{
    public uint Id;
    public uint[] Blocks = [];

    internal override byte TypeNumber => 153;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.List(ref Blocks, nameof(Blocks), 256);
    }
}

/// <summary>FileBlock travels on the bulk stream, in both directions. The server fills in From.</summary>
internal sealed record FileBlock : Message
{
    public uint Id;
    public uint Number;
    public byte[] Data = [];
    public uint From;

    internal override byte TypeNumber => 154;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref Number);
        visitor.Bytes(ref Data, nameof(Data), 16384);
        visitor.Value(ref From);
    }
}

/// <summary>Fetched tells a file's sender how far a Player has got. It is Over with no Reason if that one has all of it.</summary>
internal sealed record Fetched : Message
{
    public uint Id;
    public uint Player;
    public uint Stored;
    public bool Over;
    public string Reason = "";

    internal override byte TypeNumber => 155;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref Player);
        visitor.Value(ref Stored);
        visitor.Value(ref Over);
        visitor.Text(ref Reason, nameof(Reason), 64);
    }
}

/// <summary>EndTransfer travels in both directions. From a receiver it ends that one's part, with no Reason if it has the file. From the sender it ends everybody's, and they are told.</summary>
internal sealed record EndTransfer : Message
{
    public uint From;
    public uint Id;
    public string Reason = "";

    internal override byte TypeNumber => 156;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref From);
        visitor.Value(ref Id);
        visitor.Text(ref Reason, nameof(Reason), 64);
    }
}

/// <summary>Mods are what a game is made of. Players of one lobby must have the same.</summary>
internal sealed record Mods : Record
{
    /// <summary>Game is its version.</summary>
    public string Game = "";
    /// <summary>Modules are in the order of their loading.</summary>
    public Module[] Modules = [];
    /// <summary>Any is for a tool, which fits every lobby.</summary>
    public bool Any;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Game, nameof(Game), 64);
        visitor.List(ref Modules, nameof(Modules), 256, static () => new Module());
        visitor.Value(ref Any);
    }
}

/// <summary>Module is a mod, or a part of the game.</summary>
internal sealed record Module : Record
{
    public string Id = "";
    public string Version = "";
    /// <summary>Optional modules do not matter, as one that changes only the interface.</summary>
    public bool Optional;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Id, nameof(Id), 64);
        visitor.Text(ref Version, nameof(Version), 64);
        visitor.Value(ref Optional);
    }
}

/// <summary>LobbySettings are what a lobby's owner may change.</summary>
internal sealed record LobbySettings : Record
{
    public string Description = "";
    public byte Privacy;
    public string Guild = "";

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Description, nameof(Description), 400);
        visitor.Value(ref Privacy);
        visitor.Text(ref Guild, nameof(Guild), 64);
    }
}

/// <summary>Player is somebody in a lobby.</summary>
internal sealed record Player : Record
{
    public uint Id;
    public string Name = "";
    /// <summary>Battle is the battle or the place that the player is in, or 0. Visitors and spectators have no Side.</summary>
    public uint Battle;
    public byte Side;
    public uint Encounter;
    public string PlayerId = "";
    /// <summary>Away means that its link is broken, and it may come back.</summary>
    public bool Away;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Text(ref Name, nameof(Name), 128);
        visitor.Value(ref Battle);
        visitor.Value(ref Side);
        visitor.Value(ref Encounter);
        visitor.Text(ref PlayerId, nameof(PlayerId), 64);
        visitor.Value(ref Away);
    }
}

/// <summary>Score is what a player's own troops did to the enemy, whoever simulated them.</summary>
internal sealed record Score : Record
{
    public Member Member = new();
    /// <summary>Kills counts the men felled, killed or wounded.</summary>
    public uint Kills;
    public long Damage;
    /// <summary>PlayerID outlasts the session that the member's ID belongs to.</summary>
    public string PlayerId = "";

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Record(ref Member, nameof(Member));
        visitor.Value(ref Kills);
        visitor.Value(ref Damage);
        visitor.Text(ref PlayerId, nameof(PlayerId), 64);
    }
}

/// <summary>Casualties is what became of a party.</summary>
internal sealed record Casualties : Record
{
    public ushort Party;
    public byte Side;
    public uint Player;
    public string Name = "";
    /// <summary>Reserves were never fielded.</summary>
    public uint Reserves;
    public TroopCount[] Troops = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Party);
        visitor.Value(ref Side);
        visitor.Value(ref Player);
        visitor.Text(ref Name, nameof(Name), 128);
        visitor.Value(ref Reserves);
        visitor.List(ref Troops, nameof(Troops), 8192, static () => new TroopCount());
    }
}

/// <summary>TroopCount counts a party's agents of one troop ID. Survivors include those withdrawn.</summary>
internal sealed record TroopCount : Record
{
    public string Troop = "";
    public uint Survivors;
    public uint Killed;
    public uint Wounded;
    public uint Routed;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Troop, nameof(Troop), 64);
        visitor.Value(ref Survivors);
        visitor.Value(ref Killed);
        visitor.Value(ref Wounded);
        visitor.Value(ref Routed);
    }
}

/// <summary>ObjectHealth is what an object had left when the battle ended, or when it was removed.</summary>
internal sealed record ObjectHealth : Record
{
    public uint Id;
    public int Health;
    public int MaxHealth;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref Health);
        visitor.Value(ref MaxHealth);
    }
}

/// <summary>AgentResult is what became of one agent, and what it did to the enemy.</summary>
internal sealed record AgentResult : Record
{
    /// <summary>Party is the one that it came with.</summary>
    public ushort Party;
    public string Troop = "";
    public uint Tag;
    public byte Kind;
    public bool Hero;
    public byte Fate;
    public int Health;
    public int MaxHealth;
    /// <summary>FelledBy is one more than a position in the result's Agents, or 0.</summary>
    public uint FelledBy;
    public WeaponScore[] Weapons = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Party);
        visitor.Text(ref Troop, nameof(Troop), 64);
        visitor.Value(ref Tag);
        visitor.Value(ref Kind);
        visitor.Value(ref Hero);
        visitor.Value(ref Fate);
        visitor.Value(ref Health);
        visitor.Value(ref MaxHealth);
        visitor.Value(ref FelledBy);
        visitor.List(ref Weapons, nameof(Weapons), 8, static () => new WeaponScore());
    }
}

/// <summary>WeaponScore is what an agent did with one weapon, in one way. Item is 0 for none.</summary>
internal sealed record WeaponScore : Record
{
    public uint Item;
    public byte Kind;
    public uint Kills;
    public long Damage;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Item);
        visitor.Value(ref Kind);
        visitor.Value(ref Kills);
        visitor.Value(ref Damage);
    }
}

/// <summary>Pair is a key and its value.</summary>
internal sealed record Pair : Record
{
    public string Key = "";
    public string Value = "";

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Key, nameof(Key), 128);
        visitor.Text(ref Value, nameof(Value), 1024);
    }
}

/// <summary>Agent is one entry of a roster.</summary>
internal sealed record Agent : Record
{
    public byte Kind;
    public uint Tag;
    public int Health;
    public Weapon[] Weapons = [];
    public Placement At = new();
    /// <summary>VisualsBytes is the size of the Visuals that follow on the bulk stream.</summary>
    public ushort VisualsBytes;
    /// <summary>Troop is what the result counts it under.</summary>
    public string Troop = "";
    /// <summary>MaxHealth is what it can be healed to, if that is above Health.</summary>
    public int MaxHealth;
    /// <summary>Mount is one more than its horse's position in the wave, or in a Spawn its index; 0 on foot.</summary>
    public uint Mount;
    /// <summary>Hero agents are wounded where others are killed.</summary>
    public bool Hero;
    public Stance Stance = new();

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Kind);
        visitor.Value(ref Tag);
        visitor.Value(ref Health);
        visitor.List(ref Weapons, nameof(Weapons), 5, static () => new Weapon());
        visitor.Inline(ref At, nameof(At));
        visitor.Value(ref VisualsBytes);
        visitor.Text(ref Troop, nameof(Troop), 64);
        visitor.Value(ref MaxHealth);
        visitor.Value(ref Mount);
        visitor.Value(ref Hero);
        visitor.Record(ref Stance, nameof(Stance));
    }
}

/// <summary>Weapon is what an agent holds in one slot, or what an object is armed with.</summary>
internal sealed record Weapon : Record
{
    /// <summary>Item is the game's own number for it.</summary>
    public uint Item;
    /// <summary>MaxDamage is the most that one blow or missile may claim.</summary>
    public int MaxDamage;
    /// <summary>ShieldHealth is what a shield has left. It is 0 once broken, and for all else.</summary>
    public int ShieldHealth;
    /// <summary>Ranged weapons can release missiles, which hurt all within BlastM of where they land.</summary>
    public bool Ranged;
    public byte BlastM;
    /// <summary>Ammo is the missiles left in the slot, and Usage the game's own number for the way that the weapon is held.</summary>
    public ushort Ammo;
    public byte Usage;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Item);
        visitor.Value(ref MaxDamage);
        visitor.Value(ref ShieldHealth);
        visitor.Value(ref Ranged);
        visitor.Value(ref BlastM);
        visitor.Value(ref Ammo);
        visitor.Value(ref Usage);
    }
}

/// <summary>Placement is a position and a look direction, in the steps of the movement stream. Like a sample, it may be on a deck.</summary>
internal sealed record Placement : Record
{
    public Point Position;
    public ushort Yaw;
    public sbyte Pitch;

    internal override void Walk(IFieldVisitor visitor)
    {
        Position.Walk(visitor);
        visitor.Value(ref Yaw);
        visitor.Value(ref Pitch);
    }
}

/// <summary>Stance is what an agent holds, and how it is animated. Changes of it travel in the stance stream.</summary>
internal sealed record Stance : Record
{
    /// <summary>Each hand has one more than the slot that it wields, or 0.</summary>
    public byte MainHand;
    public byte OffHand;
    public Channel Channels0 = new();
    public Channel Channels1 = new();

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref MainHand);
        visitor.Value(ref OffHand);
        visitor.Inline(ref Channels0, nameof(Channels0));
        visitor.Inline(ref Channels1, nameof(Channels1));
    }
}

/// <summary>Channel is one of the engine's two animation channels.</summary>
internal sealed record Channel : Record
{
    public int Animation;
    /// <summary>Progress runs from 0 to 65,535.</summary>
    public ushort Progress;
    public ulong Flags;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Animation);
        visitor.Value(ref Progress);
        visitor.Value(ref Flags);
    }
}

/// <summary>Reserve is men of one Troop who are still to come. Their tags count up from FirstTag.</summary>
internal sealed record Reserve : Record
{
    public string Troop = "";
    public ushort Count;
    public uint FirstTag;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Troop, nameof(Troop), 64);
        visitor.Value(ref Count);
        visitor.Value(ref FirstTag);
    }
}

/// <summary>Hole is an entry of a roster that was refused. Its index stays unused.</summary>
internal sealed record Hole : Record
{
    public uint Position;
    public string Reason = "";
    public double Value;
    public double Limit;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Position);
        visitor.Text(ref Reason, nameof(Reason), 64);
        visitor.Float(ref Value, nameof(Value));
        visitor.Float(ref Limit, nameof(Limit));
    }
}

/// <summary>Spawn is an agent as it is now.</summary>
internal sealed record Spawn : Record
{
    public uint Index;
    public ushort Party;
    public Agent Agent = new();
    /// <summary>Undressed means that its visuals have not reached the server.</summary>
    public bool Undressed;
    public Loan Loan = new();

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Index);
        visitor.Value(ref Party);
        visitor.Record(ref Agent, nameof(Agent));
        visitor.Value(ref Undressed);
        visitor.Record(ref Loan, nameof(Loan));
    }
}

/// <summary>Loan says who simulates an agent in place of its party's owner.</summary>
internal sealed record Loan : Record
{
    /// <summary>Keeper is 0 while the party's owner has it.</summary>
    public uint Keeper;
    /// <summary>Serial is another one each time that the agent is lent, as a party's Tenure is.</summary>
    public uint Serial;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Keeper);
        visitor.Value(ref Serial);
    }
}

/// <summary>Blow is the hit that felled an agent. Its Killer may have left the battle.</summary>
internal sealed record Blow : Record
{
    public int Damage;
    public uint Killer;
    public byte Kind;
    public uint Tick;
    public Effect Effect = new();

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Damage);
        visitor.Value(ref Killer);
        visitor.Value(ref Kind);
        visitor.Value(ref Tick);
        visitor.Record(ref Effect, nameof(Effect));
    }
}

/// <summary>Effect is how a hit shows on its victim. Of all this, the server acts only on Unhorse.</summary>
internal sealed record Effect : Record
{
    public bool KnockDown;
    public bool KnockBack;
    public bool Unhorse;
    /// <summary>Directed means that Yaw and Pitch give the way that the blow went, in 256ths of a turn.</summary>
    public bool Directed;
    public byte Yaw;
    public sbyte Pitch;
    /// <summary>BodyPart, DamageType and Data are the game's own.</summary>
    public byte BodyPart;
    public byte DamageType;
    public long Data;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref KnockDown);
        visitor.Value(ref KnockBack);
        visitor.Value(ref Unhorse);
        visitor.Value(ref Directed);
        visitor.Value(ref Yaw);
        visitor.Value(ref Pitch);
        visitor.Value(ref BodyPart);
        visitor.Value(ref DamageType);
        visitor.Value(ref Data);
    }
}

/// <summary>Launch is the start of a missile's flight, along the scene's axes. With no Velocity, the game has not said.</summary>
internal sealed record Launch : Record
{
    /// <summary>Offset leads from the agent's position to the missile's origin.</summary>
    public Point Offset;
    /// <summary>Velocity is in eighths of a metre for each second of battle time.</summary>
    public Point Velocity;

    internal override void Walk(IFieldVisitor visitor)
    {
        Offset.Walk(visitor);
        Velocity.Walk(visitor);
    }
}

/// <summary>EncounterInfo is a meeting with NPC lords or, with no Lords, a dialog between two players.</summary>
internal sealed record EncounterInfo : Record
{
    public uint Id;
    public Meeting Meeting = new();
    /// <summary>Players starts with the opener.</summary>
    public Participant[] Players = [];
    /// <summary>Battle is set once it has started.</summary>
    public uint Battle;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Record(ref Meeting, nameof(Meeting));
        visitor.List(ref Players, nameof(Players), 256, static () => new Participant());
        visitor.Value(ref Battle);
    }
}

/// <summary>Meeting is where a player has met NPC parties, and which.</summary>
internal sealed record Meeting : Record
{
    public string Location = "";
    public string Terrain = "";
    /// <summary>Side is the player's. The Lords are on the other.</summary>
    public byte Side;
    public string[] Lords = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Location, nameof(Location), 64);
        visitor.Text(ref Terrain, nameof(Terrain), 64);
        visitor.Value(ref Side);
        visitor.List(ref Lords, nameof(Lords), 32, 64);
    }
}

/// <summary>Participant is a player on a side.</summary>
internal sealed record Participant : Record
{
    public uint Id;
    public byte Side;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Value(ref Side);
    }
}

/// <summary>BattleInfo is a battle as its lobby sees it. Spectators have no side.</summary>
internal sealed record BattleInfo : Record
{
    public uint Id;
    public string Location = "";
    public string Scene = "";
    public Participant[] Players = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Text(ref Location, nameof(Location), 64);
        visitor.Text(ref Scene, nameof(Scene), 64);
        visitor.List(ref Players, nameof(Players), 320, static () => new Participant());
    }
}

/// <summary>PlaceInfo is a place and who is in it.</summary>
internal sealed record PlaceInfo : Record
{
    public Place Place = new();
    /// <summary>Battle numbers its scene while it has Visitors.</summary>
    public uint Battle;
    public uint[] Visitors = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Record(ref Place, nameof(Place));
        visitor.Value(ref Battle);
        visitor.List(ref Visitors, nameof(Visitors), 256);
    }
}

/// <summary>Place is somewhere that players can visit, such as Sargot's arena.</summary>
internal sealed record Place : Record
{
    public string Location = "";
    public string Name = "";
    public string Scene = "";
    public bool Combat;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Location, nameof(Location), 64);
        visitor.Text(ref Name, nameof(Name), 64);
        visitor.Text(ref Scene, nameof(Scene), 64);
        visitor.Value(ref Combat);
    }
}

/// <summary>Items are what a player shows, such as banner=… and title=….</summary>
internal sealed record Items : Record
{
    public uint Player;
    public Pair[] Shown = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Player);
        visitor.List(ref Shown, nameof(Shown), 16, static () => new Pair());
    }
}

/// <summary>LobbyInfo is a lobby as its guild sees it.</summary>
internal sealed record LobbyInfo : Record
{
    public string Code = "";
    public string Guild = "";
    public string Description = "";
    public uint Players;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Code, nameof(Code), 64);
        visitor.Text(ref Guild, nameof(Guild), 64);
        visitor.Text(ref Description, nameof(Description), 400);
        visitor.Value(ref Players);
    }
}

/// <summary>Report is a stored status.</summary>
internal sealed record Report : Record
{
    /// <summary>AtMs is Unix time.</summary>
    public long AtMs;
    public string By = "";
    public string Name = "";
    public string Text = "";

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref AtMs);
        visitor.Text(ref By, nameof(By), 64);
        visitor.Text(ref Name, nameof(Name), 128);
        visitor.Text(ref Text, nameof(Text), 1024);
    }
}

/// <summary>World is the places and the battlefields of a campaign.</summary>
internal sealed record World : Record
{
    public Place[] Places = [];
    public Battlefields[] Locations = [];
    public Battlefields[] Terrains = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.List(ref Places, nameof(Places), 4096, static () => new Place());
        visitor.List(ref Locations, nameof(Locations), 4096, static () => new Battlefields());
        visitor.List(ref Terrains, nameof(Terrains), 4096, static () => new Battlefields());
    }
}

/// <summary>Battlefields are the scenes for the battles at one location, or on one terrain.</summary>
internal sealed record Battlefields : Record
{
    public string Name = "";
    public string[] Scenes = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Name, nameof(Name), 64);
        visitor.List(ref Scenes, nameof(Scenes), 64, 64);
    }
}

/// <summary>LordsArmy is an NPC party that an encounter's opener declares. With no Side, it is against the opener.</summary>
internal sealed record LordsArmy : Record
{
    public string Lord = "";
    public byte Side;
    public Reserve[] Troops = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Text(ref Lord, nameof(Lord), 64);
        visitor.Value(ref Side);
        visitor.List(ref Troops, nameof(Troops), 2048, static () => new Reserve());
    }
}

/// <summary>Spot is where an agent is put.</summary>
internal sealed record Spot : Record
{
    public uint Agent;
    public Placement At = new();

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Agent);
        visitor.Inline(ref At, nameof(At));
    }
}

/// <summary>Grant is an agent that has been put where its owner asked. Its samples must bear the Epoch from now on.</summary>
internal sealed record Grant : Record
{
    public uint Agent;
    public byte Epoch;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Agent);
        visitor.Value(ref Epoch);
    }
}

/// <summary>Wish is a time scale, other than the normal one, that a player asks for.</summary>
internal sealed record Wish : Record
{
    public uint Player;
    public ushort Percent;

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Player);
        visitor.Value(ref Percent);
    }
}

/// <summary>FileInfo describes a shared file.</summary>
internal sealed record FileInfo : Record
{
    public uint Id;
    public string Name = "";
    public uint SizeBytes;
    public byte[] SHA256 = [];

    internal override void Walk(IFieldVisitor visitor)
    {
        visitor.Value(ref Id);
        visitor.Text(ref Name, nameof(Name), 400);
        visitor.Value(ref SizeBytes);
        visitor.Bytes(ref SHA256, nameof(SHA256), 256);
    }
}
