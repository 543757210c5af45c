using BattleSync.Tests.Game;
using W = BattleSync.Wire;

namespace BattleSync.Tests.Client;

internal static class ObjectTests
{
    [Test]
    private static void AShipThatIsBackAfterABreakCarriesOnFromWhereTheServerHasIt()
    {
        using var offline = new OfflineGame();
        var game = offline.Enter(Puppet.Man(1));
        var heard = GameLoop.Record<SceneObject>(listener => offline.Seat.ObjectChanged += listener);
        var ship = new SceneObject(new ObjectId(5)) { RadiusM = 9, Carries = true };
        var news = new W.Object { Id = 5, Number = 1, Party = 1, Owner = OfflineGame.Self, Tenure = 1, RadiusM = 9, Carries = true };
        game.Battle.PutObject(ship);
        offline.Tell(news);
        offline.Client.Poll();
        Check.That(!heard.Single().IsAcquired, "leaving a new ship where its maker has it");

        offline.Tell(news with { Tenure = 3, Position = new W.Point(640, 0, 0) });
        ship.Position = new Point3(70, 0, 0); // the game has not heard yet
        game.Battle.PutObject(ship);
        offline.Client.Poll();
        Check.That(heard.Last() is { IsAcquired: true, Position.X: 10 }, "giving it the server's pose");
    }

    [Test]
    private static void ADeckWhoseRemovalAPowerCutUndidIsBack()
    {
        using var offline = new OfflineGame();
        offline.Enter(Puppet.Man(1));
        var news = new W.Object { Id = 5, Number = 1, Tenure = 1, RadiusM = 9, Carries = true };
        offline.Tell(news);
        offline.Tell(news with { Removed = true });
        offline.Tell(news);
        offline.Client.Poll();
        Check.Equal(1, offline.Seat.GetObjects().Count);
    }
}
