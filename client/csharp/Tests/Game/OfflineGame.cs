using BattleSync.Scenes;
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

    public void Admit(bool entered) => Scene.OnAdmitted(new W.Admitted { TickRateHz = 30, BudgetKbps = 512, Entered = entered }, default, default);

    public void Dispose() => Client.Dispose();
}
