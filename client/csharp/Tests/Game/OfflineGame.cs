using System.Reflection;
using BattleSync.Links;
using BattleSync.Scenes;
using BattleSync.Transport;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Game;

/// <summary>A client in a battle, with no threads and no socket. The test is its server.</summary>
internal sealed class OfflineGame : IDisposable
{
    public const uint Self = 1;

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

    public void Admit(bool entered) => Scene.OnAdmitted(new W.Admitted { TickRateHz = 30, BudgetKbps = 512, Entered = entered }, default, default);

    public void Dispose() => Client.Dispose();
}
