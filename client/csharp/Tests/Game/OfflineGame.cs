using System.Reflection;
using BattleSync.Links;
using BattleSync.Scenes;
using BattleSync.Stances;
using BattleSync.Transport;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Game;

/// <summary>A client in a battle, with no threads and no socket. The test is its server.</summary>
internal sealed class OfflineGame : IDisposable
{
    public const uint Self = 1;

    private readonly byte[] frame = new byte[StanceFrame.MaxBytes];
    private StanceSender stancesDown = new();
    private StanceReader stancesUp = new();
    private ulong packet;

    public OfflineGame()
    {
        Client.Link.OnWelcome(new W.Welcome { Client = Self }, "server", default);
        Scene = new SceneLink(Client.Link, new W.Ticket { Battle = 1, Side = 1 }, Topics.None, _ => { });
        Admit(entered: false);
        Seat = Client.Adopt(Scene);
    }

    public BattleSyncClient Client { get; } = new();

    public SceneLink Scene { get; }

    public Seat Seat { get; }

    public static W.Spawned Spawn(uint index, ushort party, AgentKind kind = AgentKind.Foot) => new()
    {
        Next = index + 1,
        Agents = [new() { Index = index, Party = party, Agent = new() { Tag = index, Health = 100, Kind = (byte)kind, Weapons = [new() { Item = 3, ShieldHealth = 9 }] } }],
    };

    /// <summary>Empties a link's outbox, and returns the messages of one kind.</summary>
    public static T[] TakeSent<T>(Link link) where T : W.Message
    {
        var outbox = (List<(Lane Lane, byte[] Message)>)typeof(Link).GetField("outbox", BindingFlags.Instance | BindingFlags.NonPublic)!.GetValue(link)!;
        T[] sent = [.. outbox.Select(entry => new W.Codec().Decode(new ArraySegment<byte>(entry.Message))).OfType<T>()];
        outbox.Clear();
        return sent;
    }

    /// <summary>Enters with a roster that is granted as party 1.</summary>
    public PuppetGame Enter(params Puppet[] army)
    {
        var game = PuppetGame.Enter(Seat, army);
        Tell(new W.Party { Id = 1, Owner = Self }, new W.Fielded { Party = 1 });
        Client.Poll();
        return game;
    }

    public void Tell(params W.Message[] messages) => Array.ForEach(messages, Scene.Take);

    /// <summary>Makes the next frame of stances, in which an agent's whole stance changes at a tick.</summary>
    public ArraySegment<byte> StanceFrameOf(uint index, Stance stance, uint began, Timing timing = default)
    {
        var agent = new OutgoingStance(index, new StanceState()) { MaySend = true };
        agent.State.Set(Parts.All, stance, began);
        agent.State[1].Timing = timing;
        stancesDown.Change(agent, Parts.All);
        stancesDown.Allow(stancesDown.Wanted(began, paused: false));
        int sizeBytes = stancesDown.Fill(0, frame, 0, frame.Length);
        stancesDown.Settle(0, delivered: false); // so that each frame spells out its animations
        agent.IsDropped = true;
        return new([.. frame.Take(sizeBytes)]);
    }

    /// <summary>Tells of a change that the view has reached, and returns whether its frame is acknowledged.</summary>
    public bool TellStance(uint index, Stance stance) => Scene.Receive(StanceFrameOf(index, stance, Scene.Now.Tick - 45), Clock.Now);

    /// <summary>Flushes the feed into one packet, and returns its frames.</summary>
    public List<ArraySegment<byte>> TakeFrames(bool delivered = true)
    {
        var frames = new List<ArraySegment<byte>>();
        Scene.Allow(Scene.Wanted());
        for (int size = Scene.Fill(packet, frame, 0, frame.Length); size > 0; size = Scene.Fill(packet, frame, 0, frame.Length))
        {
            frames.Add(new([.. frame.Take(size)]));
        }
        Scene.Settle(packet++, delivered);
        return frames;
    }

    public List<StanceChange> TakeStances(bool delivered = true)
    {
        var changes = new List<StanceChange>();
        foreach (var sent in TakeFrames(delivered).Where(StanceFrame.Is))
        {
            var reader = delivered ? stancesUp : new StanceReader();
            Check.That(reader.TryRead(sent), "sending stances that can be read");
            changes.AddRange(reader.Changes);
        }
        return changes;
    }

    public void Admit(bool entered)
    {
        (stancesDown, stancesUp) = (new(), new());
        Scene.OnAdmitted(new W.Admitted { TickRateHz = 30, BudgetKbps = 512, Entered = entered }, default, default);
    }

    public void Dispose() => Client.Dispose();
}
